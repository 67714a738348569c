#include "planner/live/progress.h"

#include <algorithm>
#include <limits>

#include "planner/base/text.h"
#include "planner/search/plan_parts.h"

namespace htn {

Progress ProgressOf(Word finished, Word next, Word early) {
  return {static_cast<int>(std::clamp<Word>(finished, -1, std::numeric_limits<int>::max())),
          static_cast<Progress::Next>(std::min<std::uint64_t>(next, 255)),
          static_cast<std::uint64_t>(early)};
}

absl::Status CheckProgress(const RunningPlan* plan, Progress progress) {
  if (progress.finished < 0) return absl::InvalidArgumentError("`finished` is negative");
  if (progress.next > Progress::Next::kBroken) {
    return absl::InvalidArgumentError(
        "`next` must be 0 (waiting), 1 (under way), 2 (failed) or 3 (broken)");
  }
  static const RunningPlan none;
  if (IsWithin(progress, plan == nullptr ? none : *plan)) return absl::OkStatus();
  const char* const more = (progress.early | progress.under_way) != 0  ? " and some later ones"
                           : progress.next != Progress::Next::kWaiting ? " and begun another"
                                                                       : "";
  return absl::InvalidArgumentError(
      Cat("the agent has finished ", Count(progress.finished, "step"), more,
          plan == nullptr ? ", but has no plan" : Cat(", but its plan has ", plan->step_count)));
}

}  // namespace htn
