// Progress as a client reports it.
#pragma once

#include "absl/status/status.h"
#include "planner/search/running_plan.h"

namespace htn {

// Numbers that do not fit give a progress that `CheckProgress` refuses.
Progress ProgressOf(Word finished, Word next, Word early);

// INVALID_ARGUMENT if no agent can have got that far with `plan`, which is null if it has none.
absl::Status CheckProgress(const RunningPlan* plan, Progress progress);

}  // namespace htn
