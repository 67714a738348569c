// Carries out a trial's plans step by step, with the reference's evaluator as the game, and asks
// the real planner again after each step.
#pragma once

#include <optional>

#include "tests/property/compare/comparison.h"

namespace htn::property {

// Own progress must never replace a plan. Nor must a change to a variable that nothing reads,
// unless a `while` then comes to be judged.
std::optional<Difference> CheckOwnProgress(const Trial& trial, Rig& rig);

}  // namespace htn::property
