// A running plan that a client holds, and lends to the server for one request.
#pragma once

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "htn/arrays.h"
#include "htn/planner.h"
#include "planner/live/plan_token.h"
#include "planner/search/running_plan.h"

namespace htn::server {

struct LentPlan {
  // INVALID_ARGUMENT for a corrupt token or impossible progress.
  static absl::StatusOr<LentPlan> Read(PlanTokens& tokens, const wire::Running& running);

  // The agent then points into this.
  Agent GiveTo(Agent agent) const {
    agent.running = plan ? &*plan : nullptr;
    agent.progress = progress;
    agent.repeat = repeat;
    return agent;
  }

  std::optional<RunningPlan> plan;
  Progress progress;
  bool repeat = false;
};

// Of the result's new plan. Empty if it has none.
std::string TokenOf(const PlanTokens& tokens, const Result& result);

}  // namespace htn::server
