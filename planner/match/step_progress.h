// Which steps of a plan may start, and how progress moves on as they start and end.
#pragma once

#include "absl/container/inlined_vector.h"
#include "planner/search/running_plan.h"

namespace htn::match {

using Positions = absl::InlinedVector<int, 4>;

Words StepAt(const Domain& domain, const RunningPlan& plan, int position);

// The steps that have not started, and wait for none that is unfinished. None may start once a step
// has failed or broken.
Positions ReadySteps(const RunningPlan& plan, Progress progress);

Progress AfterStart(Progress progress, int position);
Progress AfterSuccess(Progress progress, int position);
// `how` is `kFailed` or `kBroken`.
Progress AfterEnd(Progress progress, int position, Progress::Next how);

}  // namespace htn::match
