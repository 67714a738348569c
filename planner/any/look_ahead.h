// Moves each condition as early as it can go, so that the search binds variables by it and drops a
// hopeless branch at once. A condition passes a step that cannot make it true, judged argument by
// argument. That rules out no plan.
#pragma once

#include <cstdint>

#include "planner/any/model.h"

namespace htn::any {

inline constexpr std::int64_t kEndless = std::int64_t{1} << 40;  // A `Step::rest` that never ends.

// Fills each step's hints, `promises`, `live` and `rest`, given `Method::changes`. Returns false if
// that would take too long.
bool LookAhead(Model& model);

}  // namespace htn::any
