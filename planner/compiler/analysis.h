// What each task and action can reach, and what follows from that for its code.
#pragma once

#include <bitset>
#include <cstdint>
#include <vector>

#include "htn/domain.h"
#include "planner/compiler/components.h"
#include "planner/compiler/traits.h"

namespace htn {

// A set of variables that may hold too many: variables 512 apart share a bit. Its size is fixed so
// that analysis takes linear time.
class VariableSet {
 public:
  void Add(int variable) { bits_.set(variable % kBits); }
  bool MayHave(int variable) const { return bits_.test(variable % kBits); }
  VariableSet& operator|=(const VariableSet& other) {
    bits_ |= other.bits_;
    return *this;
  }

 private:
  static constexpr int kBits = 512;
  std::bitset<kBits> bits_;
};

// The sign of an assignment that adds a constant to an int, and otherwise 0.
int DirectionOf(const Assignment& assignment);

// Of a callee, together with all that it can reach.
struct Reach {
  VariableSet raised;  // Any write but adding a constant to an int counts as both.
  VariableSet lowered;
  bool needs_agenda = false;  // Reaches a `pause`, a `weight` or a `random`.
  bool gambles = false;       // Reaches a `chance` or a `reward`.

  bool MayWrite(int variable) const {
    return raised.MayHave(variable) || lowered.MayHave(variable);
  }
  Reach& operator|=(const Reach& other);
};

struct CalleeFacts {
  Reach reach;
  bool recursive = false;
  bool uses_random = false;
  bool always_applies = false;  // Of an action: it has no condition, and nothing in it can fail.
  bool conditions_read_world = false;  // Of an action: its `when`, `while` or `until`.
  // False where every way back to the task moves a counter that never moves back, so that the state
  // cannot repeat.
  bool needs_ancestor_rule = false;
  // The task recurs only as a method's last subtask. So a plan that the ancestor rule forbids is an
  // allowed one with a loop added.
  bool tail_recursive = false;
  bool loop_gambles = false;  // Such a loop can hold a `chance` or a `reward`.
  bool costly = false;        // It may take long, and has no `pause` or draw below it.
  bool inlined = false;       // In code without features.
};

struct Analysis {
  explicit Analysis(const Domain& domain);

  // Whether even a plan that nobody runs has to be recorded, for what its answer lists.
  bool needs_record() const {
    return has_alongside || has_holds || (has_teams && has_random_steps);
  }

  TraitsTable traits;
  Graph calls;  // Between callee numbers.
  std::vector<CalleeFacts> callees;
  std::vector<bool> is_written;  // For each variable: by some action, or by `holds`.
  bool writes_world = false;
  bool has_positions = false;  // A table of `vec3` values.
  bool has_draws = false;      // By `weight` or `random`.
  bool has_random = false;
  bool has_random_steps = false;  // An action's `let` draws.
  bool has_alongside = false;
  bool has_holds = false;
  bool has_stay = false;
  bool has_past = false;  // A `stay`, a `cooldown` or a `resume`.
  bool has_interrupts = false;
  bool has_uninterruptible = false;
  bool has_quick_steps = false;  // Those that may take no tick.
  bool has_trees = false;
  bool has_rewards = false;
  bool has_teams = false;
  bool has_sensed = false;
  bool has_ancestor_rule = false;
};

}  // namespace htn
