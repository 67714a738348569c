// Puts a trial's problems to the objective `any`.
#pragma once

#include "tests/property/compare/comparison.h"

namespace htn::property {

// A plan can be carried out and meets the goal, its decomposition and explanation hold its steps,
// and "no plan" is never said where the reference finds one.
std::optional<Difference> CheckAnyPlans(const Trial& trial, Rig& rig);

}  // namespace htn::property
