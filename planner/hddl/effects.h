// An action's `:effect`.
#pragma once

#include <optional>

#include "planner/hddl/formulas.h"

namespace htn::hddl {

// Sets `effects`, deletions first, `simultaneous`, and `cost` if the action increases `total-cost`.
// Its parameters are in scope.
void ReadEffects(const Item* effect, Formulas& formulas, Action& action);

// A cost, or a function's value. Reports anything but a number from 0 up.
std::optional<double> ReadAmount(const Item& item, Source& source);

}  // namespace htn::hddl
