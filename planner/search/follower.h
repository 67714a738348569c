// Steers a search along a running plan's decisions, to learn whether a better choice has come up.
//
// At each decision the search may take the running choice, or one that beats it: an earlier method,
// or a utility or score higher by more than the margin. It is refused all others, and every other
// at a decision that is finished. After a better choice it is free. So a plan found on the running
// plan's path, or no plan, means that nothing better exists. A score that jitters, or a later
// method that would win now, does not hide a real change further on.
#pragma once

#include <span>
#include <vector>

#include "htn/domain.h"
#include "planner/machine/event.h"
#include "planner/search/running_plan.h"

namespace htn {

class Follower final : public Listener {
 public:
  void Begin(const Domain& domain, const RunningPlan& plan,
             std::span<const RunningPlan::Decision> decisions, Progress progress);
  bool Hear(const Event& event, Machine& machine) override;

  // For a machine that has found a plan.
  static bool TookBetterChoice(const Machine& machine);

 private:
  // What the running choice is worth now, or was when it last applied.
  struct Worth {
    double utility;
    Word score;
  };

  bool Decide(const Event& event, std::size_t position, Machine& machine) const;
  void Favour(const Event& event, std::size_t position, Machine& machine);
  bool Agrees(const Event& event, std::size_t position, std::size_t words,
              const Machine& machine) const;
  double MarginOf(const RunningPlan::Decision& decision) const;

  const Domain* domain_ = nullptr;
  const RunningPlan* plan_ = nullptr;
  std::span<const RunningPlan::Decision> decisions_;
  Progress progress_;
  std::vector<Worth> worth_;
};

}  // namespace htn
