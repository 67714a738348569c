// One agent's search, in slices.
#pragma once

#include "absl/functional/any_invocable.h"
#include "absl/status/statusor.h"
#include "htn/problem.h"
#include "server/scheduling/lent_plan.h"
#include "server/scheduling/scheduler.h"

namespace htn::server {

// The arguments are valid only during the call. The last is the plan that was lent.
using PlanDone = absl::AnyInvocable<void(const Problem&, const absl::StatusOr<Result>&, LentPlan&)>;

// Calls `done` once, before returning or later on another thread. It gets a status if the world is
// invalid, the caller has gone, or the executor abandoned the job. `lent` counts with
// `Options::running`.
void SchedulePlan(const Scheduler& scheduler, Order order, Problem problem, PlanDone done,
                  LentPlan lent = {});

}  // namespace htn::server
