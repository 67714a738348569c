// What a search says when it ends without an answer.
#pragma once

#include <string>

#include "htn/domain.h"
#include "htn/planner.h"
#include "planner/search/descent.h"

namespace htn {

// For a machine that has halted with an evaluation error. `place` replaces the error's location in
// the domain, if it is not empty.
std::string ErrorMessage(const Domain& domain, const Machine& machine, const std::string& place);

// For any other end but `Descent::End::kNone`; a halt is the depth limit's.
std::string BudgetMessage(const Domain& domain, const Machine& machine, Descent::End end,
                          const Budget& budget);

}  // namespace htn
