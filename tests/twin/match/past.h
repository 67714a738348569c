// How an agent's past follows from its plans: what stays, cools down and resumes.
#pragma once

#include <vector>

#include "tests/twin/match/plan.h"

namespace htn::twin {

// Starts the cooldowns of the methods that have ended, and forgets those that are up.
void UpdateCooldowns(Plan& plan, Time now);

// Forgets what a new version of the domain has no place for.
void ForgetEdited(const Version& old, const Version& now, Plan& plan);

// The old plan as it is left behind for a new one.
class Handover {
 public:
  enum class Cause : std::uint8_t { kChange, kPause, kRepeat };

  Handover(const Situation& now, Plan old, Cause cause);

  // Each node is either dropped, or kept as a copy that this brings up to date.
  void Drop(int node);
  void Keep(int node, PlanNode& copy);
  const Past& past() const { return old_.past; }
  // Those of the past's `stays` that no unfinished decision stands for.
  std::vector<reference::Chosen> FinishedStays() const;

 private:
  bool IsOver(int node) const;

  const Situation& now_;
  Plan old_;
  const std::vector<Phase> phases_;
  const Cause cause_;
};

// After the search that gave the plan its nodes from `first_new`. `stay_on` are the finished
// choices of a plan that it goes on from.
void RememberChoices(const Situation& now, std::size_t first_new,
                     const std::vector<reference::Chosen>& stay_on, Plan& plan);

}  // namespace htn::twin
