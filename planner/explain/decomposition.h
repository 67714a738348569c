// An explanation for a plan that no traced search can repeat.
#pragma once

#include "htn/answer.h"
#include "htn/domain.h"
#include "htn/problem.h"

namespace htn {

// Lists the tasks, methods and actions of a `Result::decomposition`, all as chosen.
Explanation DescribeDecomposition(const Domain& domain, const Objects& objects,
                                  Words decomposition);

}  // namespace htn
