// A request's facts as atoms.
#pragma once

#include <initializer_list>

#include "planner/any/atoms.h"

namespace htn::any {

// Later facts win. Atoms are numbered in sorted order, so the plan depends on the state and not on
// how its facts were listed.
void LoadFirstState(const Domain& domain, Words values, std::initializer_list<Words> facts,
                    const Sorts& sorts, Atoms& atoms);

}  // namespace htn::any
