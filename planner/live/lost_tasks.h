// A requested task that names an object that is gone is passed over, and the others go on.
#pragma once

#include <vector>

#include "htn/domain.h"
#include "planner/search/running_plan.h"

namespace htn {

// `calls` are well formed. Returns them without those that have null as an argument.
std::vector<Word> WithoutLostTasks(const Domain& domain, Words calls);

// If the plan was made for `calls` before they lost their objects, makes it one for the calls that
// are left, of which it still knows which are finished.
void DropLostTasks(const Domain& domain, Words calls, RunningPlan& plan);

}  // namespace htn
