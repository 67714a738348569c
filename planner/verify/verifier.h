// Checks that a plan in the competition's format solves an HDDL problem.
//
// The plan's tree is walked once, in order. A task's subtasks give values to its method's
// variables, and the planner's machine then tests the method's conditions or runs the action, in
// the state that the steps before have left. Nothing is undone, so the time is linear in the plan.
//
// Where the domain or the problem has a partial order, the actions are run as listed instead, and
// before each the tasks that can begin are opened; see progression.h and pairing.h.
#pragma once

#include <optional>
#include <string_view>

#include "absl/status/statusor.h"
#include "htn/problem.h"
#include "planner/verify/plan_reader.h"

namespace htn {

// The first flaw, or nothing for a solution. A line that cannot be read comes before any other
// flaw. INVALID_ARGUMENT if the domain is not HDDL, or the problem cannot be loaded or has a loop,
// or if a partial order has too many like subtasks to tell which is which.
absl::StatusOr<std::optional<hddl::Flaw>> VerifyPlan(const Domain& domain, const Problem& problem,
                                                     std::string_view plan);

}  // namespace htn
