// The objective `any` on the machine, for requests that are not relational: depth-first passes
// that between them reach every decomposition.
//
// Two kinds of pass take turns of doubling length. Deep ones begin as `first` does, and loosen the
// ancestor rule each time they run out of branches. Shallow ones take a low depth limit as a
// failure and raise it by steps, so recursion that never ends hides no plan.
#pragma once

#include <cstdint>

#include "planner/compiler/analysis.h"
#include "planner/machine/machine.h"

namespace htn {

// Whether a call that the ancestor rule stops might have led to a plan that nothing else leads to.
bool AncestorRuleLosesPlans(const Analysis& analysis);

class Deepening {
 public:
  void Begin(const Analysis& analysis, Word max_depth);
  // The next pass is the last one again, and takes as long as it needs.
  void Repeat() { is_repeat_ = true; }

  void BeginPass(Machine& machine);
  bool IsTurnOver(const Machine& machine) const {
    return cuts_deep_branches_ && !is_repeat_ && machine.steps() >= turn_end_;
  }
  void NextTurn(const Machine& machine);

  // The machine reached its depth limit. Returns whether to backtrack and go on.
  bool CutBranch() { return has_cut_ = cuts_deep_branches_; }
  // The machine ran out of branches. If this returns false, its halt is the answer.
  bool NeedsAnotherPass(Machine& machine);

 private:
  // A tree takes a failure as final, so one that the depth limit made up would change the plan.
  bool cuts_deep_branches_ = false;
  bool rule_loses_plans_ = false;
  bool is_repeat_ = false;
  bool is_shallow_ = false;
  bool has_cut_ = false;
  Word max_depth_ = 0;
  Word shallow_depth_ = 0;
  Word tolerance_ = 0;  // Of deep passes.
  std::int64_t turn_end_ = 0;
};

}  // namespace htn
