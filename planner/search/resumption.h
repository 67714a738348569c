// What a plan that has paused passes on to the plan for its tasks left. However often a plan
// pauses, it keeps only its first search's decisions, the methods that still need watching, and one
// write for each word of the state.
#pragma once

#include <span>

#include "htn/domain.h"
#include "planner/search/running_plan.h"

namespace htn {

// `next` is empty, and every step of `paused` is finished.
void BeginResumption(const Domain& domain, const RunningPlan& paused, RunningPlan& next);

// Places what `next` inherited among its own steps, given the spans of the calls that it resumed.
void EndResumption(std::span<const RunningPlan::Span> calls, RunningPlan& next);

}  // namespace htn
