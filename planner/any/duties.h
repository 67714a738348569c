// The *duties* of a call: facts that must hold when it returns, because the goal or a later step
// needs them and nothing after the call can make them true. A branch is dropped as soon as a duty
// is unmet and what is left of the call cannot meet it.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "planner/any/space.h"

namespace htn::any {

class Duties {
 public:
  // Sets of duties are numbered, and equal sets have equal numbers.
  static constexpr int kOfRoot = 0;

  explicit Duties(Space& space);

  // These judge the current state. `set` is that of the method's own call.

  bool AreMet(int set);
  // The duties of the task that `step` calls, or nothing if the branch is hopeless.
  std::optional<int> PassDown(int set, int step, const Sort* frame);
  // For a task that keeps its caller's duties.
  bool CanBeMet(int set, int step, const Sort* frame);

  std::int64_t bytes() const { return sets_.bytes(); }

 private:
  using Duty = int;  // A `Fact`, or the complement of a landmark's number.

  struct LookUp {
    int method = -1;
    int kind = 0;
    std::span<const Change> changes;
  };

  Fact FactFor(Duty duty) const { return duty >= 0 ? duty : space_.landmarks.fact(~duty); }
  bool IsUnmet(Duty duty) {
    return duty >= 0 ? !space_.atoms.Holds(duty) : space_.landmarks.IsNeeded(~duty);
  }
  // The last of the steps `first` to `last` that may make the fact true, or -1.
  int LastMaker(Fact fact, int first, int last, const Sort* frame);
  // Whether an action after `step` is sure to make it false.
  bool IsSpoiledAfter(Fact fact, int step, const Sort* frame);
  std::span<const Change> ChangesAt(int step, Fact fact);  // Of its method, and of the fact's kind.

  Space& space_;
  Tuples sets_;
  std::vector<Duty> scratch_;
  // The root may have thousands of steps. For a fact: how many changes there cannot concern it.
  absl::flat_hash_map<Fact, std::size_t> root_makers_;
  std::array<LookUp, 16> look_ups_;  // The latest ones, by kind.
};

}  // namespace htn::any
