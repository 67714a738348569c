// An HDDL problem, in the words that the planner takes.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "htn/problem.h"

namespace htn {

// The objective is `any`. A mistake, or a domain that is not HDDL, gives INVALID_ARGUMENT, and each
// line of its message starts with "file:line:column: error: ".
absl::StatusOr<Problem> ReadHddlProblem(const Domain& domain, std::string_view text,
                                        const std::string& file);

}  // namespace htn
