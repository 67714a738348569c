// A running plan that a client holds, and lends to the server for one request.
#pragma once

#include <chrono>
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
  static absl::StatusOr<LentPlan> Read(PlanTokens& tokens, const wire::Running& running,
                                       std::chrono::nanoseconds game_time);

  // The agent then points into this.
  Agent GiveTo(Agent agent) const {
    agent.running = plan ? &*plan : nullptr;
    agent.progress = progress;
    agent.repeat = repeat;
    agent.time = time;
    return agent;
  }

  // The token that answers the request: of the result's new plan, or of this one if keeping it has
  // changed it. Otherwise empty.
  std::string TokenAfter(const Result& result, const PlanTokens& tokens);

  std::optional<RunningPlan> plan;
  Progress progress;
  bool repeat = false;
  std::chrono::nanoseconds time{0};
};

}  // namespace htn::server
