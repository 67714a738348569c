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

// The function that a domain's actions increase: `total-cost` if any does, and otherwise the first
// that is declared without parameters.
Symbol FindCostFunction(Items sections, std::size_t symbol_count);

}  // namespace htn::hddl
