// An explanation for a plan that no traced search can repeat.
#pragma once

#include "planner/language/domain.h"
#include "planner/language/objects.h"
#include "planner/search/explanation.h"

namespace htn {

// Lists the tasks, methods and actions of a `Result::decomposition`, all as chosen.
Explanation DescribeDecomposition(const Domain& domain, const Objects& objects,
                                  Words decomposition);

}  // namespace htn
