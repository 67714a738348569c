// A running method's `when` that a new version of the domain has edited is tested once.
#pragma once

#include "planner/search/running_plan.h"

namespace htn {

// For a plan that has been judged and kept. Returns whether it had any.
inline bool ForgetEditedWhens(RunningPlan& plan) {
  bool had_any = false;
  for (RunningPlan::Node& node : plan.nodes) {
    if (node.edit != RunningPlan::Node::Edit::kWhen) continue;
    node.edit = RunningPlan::Node::Edit::kNone;
    had_any = true;
  }
  return had_any;
}

}  // namespace htn
