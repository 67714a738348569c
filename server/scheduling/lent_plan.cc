#include "server/scheduling/lent_plan.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "planner/live/progress.h"

namespace htn::server {

absl::StatusOr<LentPlan> LentPlan::Read(PlanTokens& tokens, const wire::Running& running) {
  const auto refuse = [](const absl::Status& status) {
    return absl::InvalidArgumentError(absl::StrCat("running: ", status.message()));
  };
  LentPlan lent{.progress = running.progress, .repeat = running.repeat};
  if (!running.token.empty()) {
    absl::StatusOr<RunningPlan> plan = tokens.Read(running.token);
    if (!plan.ok()) return refuse(plan.status());
    lent.plan = *std::move(plan);
  }
  const absl::Status status = CheckProgress(lent.plan ? &*lent.plan : nullptr, lent.progress);
  if (!status.ok()) return refuse(status);
  return lent;
}

std::string TokenOf(const PlanTokens& tokens, const Result& result) {
  std::string token;
  if (result.running != nullptr) tokens.Write(*result.running, token);
  return token;
}

}  // namespace htn::server
