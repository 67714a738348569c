#include "server/scheduling/lent_plan.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "planner/live/edited_whens.h"
#include "planner/live/progress.h"
#include "planner/search/past.h"

namespace htn::server {

absl::StatusOr<LentPlan> LentPlan::Read(PlanTokens& tokens, const wire::Running& running,
                                        std::chrono::nanoseconds game_time) {
  const auto refuse = [](const absl::Status& status) {
    return absl::InvalidArgumentError(absl::StrCat("running: ", status.message()));
  };
  LentPlan lent{.progress = running.progress,
                .repeat = running.repeat,
                .time = std::clamp(game_time, Time{0}, kForever)};
  if (!running.token.empty()) {
    absl::StatusOr<RunningPlan> plan = tokens.Read(running.token);
    if (!plan.ok()) return refuse(plan.status());
    lent.plan = *std::move(plan);
  }
  const absl::Status status = CheckProgress(lent.plan ? &*lent.plan : nullptr, lent.progress);
  if (!status.ok()) return refuse(status);
  return lent;
}

std::string LentPlan::TokenAfter(const Result& result, const PlanTokens& tokens) {
  std::string token;
  if (result.running != nullptr) {
    tokens.Write(*result.running, token);
  } else if (plan && result.outcome == Outcome::kKept) {
    // A round that runs out of time keeps plans that it has not judged, and those have read
    // nothing.
    const bool had_edits = result.reads != nullptr && ForgetEditedWhens(*plan);
    if (StartCooldowns(*plan, progress, time) || had_edits) tokens.Write(*plan, token);
  }
  return token;
}

}  // namespace htn::server
