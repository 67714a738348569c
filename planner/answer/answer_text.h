// Answers and explanations as text for people.
#pragma once

#include <string>
#include <string_view>

#include "planner/answer/answer.h"
#include "planner/search/explanation.h"

namespace htn {

// `found`, `no_plan`, `needs_facts`, `budget_exhausted`, `error` or `kept`.
std::string_view OutcomeName(Outcome outcome);

// One step a line.
std::string FormatSteps(const Answer& answer);

// What the steps alone do not tell, a line for each: why there is no plan, which facts are missing,
// which tasks are left, or that a better plan may exist. Empty for a whole plan.
std::string FormatRemarks(const Answer& answer);

// The summary, the tasks that used up the budget, and then the attempts as an indented tree:
//
//   + fight
//     - method from_cover with c = wall (score 2): ammo > 0: ammo is 0  [guard.htn.yaml:31:13]
//     + method give_up
//
// `+` is part of the plan, `-` was rejected, `x` was begun and undone, and `?` was under way.
std::string FormatExplanation(const Explanation& explanation);

}  // namespace htn
