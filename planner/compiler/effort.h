// A guess at how long each task can take, so that only those worth it are offered to the cache.
#pragma once

#include "planner/compiler/analysis.h"

namespace htn {

// Sets `CalleeFacts::costly`, given `recursive` and `reach`.
void FindCostly(const Domain& domain, const Components& components, Analysis& analysis);

}  // namespace htn
