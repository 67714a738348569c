// What a running plan's methods ask of whoever carries it out: actions alongside, holds, and
// stretches that nothing may interrupt.
#pragma once

#include <vector>

#include "absl/functional/function_ref.h"
#include "planner/search/plan_parts.h"

namespace htn {

// The entries that the plan holds at present.
void ForEachHold(const RunningPlan& plan, Progress progress, absl::FunctionRef<void(Words)> visit);

// The calls that go alongside the methods that are begun and have not ended.
void ForEachAlongside(const RunningPlan& plan, Progress progress,
                      absl::FunctionRef<void(Words)> visit);

// Whether a step under way, or a method that is begun, has `interruptible: false`.
bool IsUninterruptible(const Domain& domain, const RunningPlan& plan, Progress progress);

// Fills in a new plan's `Result::alongside` and `Result::holds`.
void ListExtras(const RunningPlan& plan, std::vector<Word>& alongside, std::vector<Word>& holds);

}  // namespace htn
