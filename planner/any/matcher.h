// Finds the bindings with which a step can be taken in the current state.
//
// A join always goes on with the literal that has the fewest true atoms left to try. It can stop
// between any two atoms, and go on later from a cursor.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/functional/function_ref.h"
#include "planner/any/atoms.h"
#include "planner/any/model.h"

namespace htn::any {

class Matcher {
 public:
  using Cursor = std::vector<int>;        // The place reached at each level of a join.
  using Use = absl::FunctionRef<bool()>;  // Returns whether to go on.

  // A relaxed matcher tests only what cannot change, and positive literals.
  Matcher(const Model& model, Atoms& atoms, std::int64_t& work, bool is_relaxed)
      : model_(model), sorts_(model.sorts), atoms_(atoms), work_(work), is_relaxed_(is_relaxed) {}

  // Calls `use` with each binding in `frame`, which is restored afterwards. Starts from `cursor`.
  // Returns true and empties it once all are found. Returns false if `use` asked to stop, or the
  // join has had its share of time.
  bool Match(const Step& step, Sort* frame, Cursor& cursor, Use use);

  // Adds what an action makes true, in order.
  void AddEffects(const Step& step, Sort* frame, std::vector<Fact>& facts);

 private:
  struct Source {
    int literal = -1;
    int list = Atoms::kNoList;
  };

  bool Join(std::size_t depth, std::uint64_t tested);
  bool Choose(std::uint64_t& tested, Source& best);
  int ShortestList(const Literal& literal);
  bool Exists(const Literal& literal, int list);
  bool TryAtoms(Source source, std::size_t depth, std::uint64_t tested);
  bool TryValues(int variable, std::size_t depth, std::uint64_t tested);
  int FirstPlace(std::size_t depth);
  bool Pauses(std::size_t depth, int place);
  bool IsTrue(const Literal& literal);
  bool Holds(const Formula& formula);
  template <class Visit>
  bool ForEachBinding(std::span<const int> variables, const Visit& visit);

  const Model& model_;
  const Sorts& sorts_;
  Atoms& atoms_;
  std::int64_t& work_;
  const bool is_relaxed_;

  const Step* step_ = nullptr;
  Sort* frame_ = nullptr;
  Cursor* cursor_ = nullptr;
  const Use* use_ = nullptr;
  bool is_resuming_ = false;
  std::int64_t pause_at_ = 0;
};

}  // namespace htn::any
