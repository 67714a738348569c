// A plan with its decomposition, in the format of the International Planning Competition:
//
//   ==>
//   <id> <action> <arguments>                           in order
//   root <ids>
//   <id> <task> <arguments> -> <method> <subtask ids>
//   <==
#pragma once

#include <string>

#include "htn/domain.h"
#include "htn/problem.h"

namespace htn {

// From `Result::decomposition`. An id is a position in it, and a tree's method is `tree`.
std::string FormatIpcPlan(const Domain& domain, const Objects& objects, Words decomposition);

}  // namespace htn
