// Better choices for one decision of a plan.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tests/twin/match/plan.h"

namespace htn::twin {

struct Rival {
  std::string name;  // Of a method, or the number of a behaviour tree's node.
  std::vector<Value> with;

  bool operator==(const Rival&) const = default;
};

// Says what a search's first decision may be, if it is to beat a running one.
struct Contest {
  // The request that lets only rivals through. This and the situation must outlive it.
  reference::LiveRequest Narrow(const Situation& situation) const;

  const Plan* plan = nullptr;
  const PlanNode* running = nullptr;
  int option = 0;  // Another than the running one is an earlier child of the same selector.
  std::optional<reference::Operand> score;  // The running binding's, at present.
  std::vector<Rival> foreseen;
};

// The calls that are planned anew if the plan changes from the node on: its own, and the unfinished
// ones that follow it. A behaviour tree's node is exchanged for the one that has that option.
std::vector<Branch> CallsFrom(const Plan& plan, const std::vector<Phase>& phases, int node,
                              int option);

// Empty unless the decision has a better choice that the plan did not foresee. The situation is the
// one in which the decision's first unfinished step would start.
std::optional<Contest> FindBetterChoice(const Plan& plan, const std::vector<Phase>& phases,
                                        int node, const Situation& situation,
                                        bool expects_are_reported);

}  // namespace htn::twin
