// Puts a trial's problems to a planner that remembers failures and caches subtasks even in the
// smallest search.
#pragma once

#include "tests/property/compare/comparison.h"

namespace htn::property {

// Remembering changes no answer, and a warm or tiny cache not even a count of steps.
std::optional<Difference> CheckShortcuts(const Trial& trial, Rig& rig);

}  // namespace htn::property
