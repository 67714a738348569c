// Every state that has been reached, as a tree of differences. One state at a time is *current*
// in the `Atoms`; moving to another flips the atoms along the path between the two. A state that
// is reached twice stands in the tree twice, which keeps those paths as short as the search's own.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "planner/any/atoms.h"
#include "planner/base/hash128.h"

namespace htn::any {

class States {
 public:
  static constexpr int kFirst = 0;

  // The atoms' present values are the first state. Flips are added to `work`.
  States(Atoms& atoms, std::int64_t& work);

  int current() const { return current_; }
  void MoveTo(int state);
  // The current state with these facts made true in turn.
  int With(std::span<const Fact> facts);
  // A copy of `end` under `parent`, which equals `start`.
  int Graft(int start, int end, int parent);
  // Takes back a state that nothing refers to, if it is the latest.
  void Drop(int state);
  Hash128 HashOf(int state) const { return states_[state].hash; }

  // Calls `use` with every atom that differs between two states, and perhaps with others.
  template <class Use>
  void ForEachFlip(int a, int b, Use use) const {
    while (a != b) {
      int& deeper = states_[a].depth > states_[b].depth ? a : b;
      const State& state = states_[deeper];
      work_ += state.end_flip - state.first_flip;
      for (std::uint32_t i = state.first_flip; i < state.end_flip; ++i) use(flips_[i]);
      deeper = state.parent;
    }
  }

  std::int64_t bytes() const;

 private:
  struct State {
    Hash128 hash;  // The sum of a hash for each atom that differs from the first state.
    int parent = 0;
    int depth = 0;
    std::uint32_t first_flip = 0;
    std::uint32_t end_flip = 0;
  };

  int Add(Hash128 hash, int parent, std::size_t first_flip);

  Atoms& atoms_;
  std::int64_t& work_;
  std::vector<State> states_;
  std::vector<int> flips_;
  std::vector<std::uint8_t> marks_;  // By atom; all 0 between calls.
  std::vector<int> marked_;
  int current_ = kFirst;
};

}  // namespace htn::any
