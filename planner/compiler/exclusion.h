// Finds methods that cannot both apply, such as `wood >= n` and `wood < n`. The search needs no
// choice point between them.
#pragma once

#include "planner/compiler/unit.h"

namespace htn {

// Whether `second` is true exactly when `first` is false, in the same state.
bool AreOpposite(const Expression& first, const Expression& second);

// Whether, once the `when` of `first` has held, that of `second` is sure to fail without an error.
bool Excludes(const Choice& first, const Choice& second, const Environment& environment,
              const Unit& unit);

}  // namespace htn
