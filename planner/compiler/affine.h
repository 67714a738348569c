// Assignments of the form `variable = variable * factor + term`, which most effects are.
#pragma once

#include <optional>

#include "planner/compiler/unit.h"

namespace htn {

// With a factor of 0 it sets a value of any type.
struct Affine {
  // Empty if the multiplication or the addition overflows.
  std::optional<Word> Of(Word value) const;
  friend bool operator==(const Affine&, const Affine&) = default;

  Word factor = 1;
  Word term = 0;
};

// The result overflows exactly when the assignment does.
std::optional<Affine> AsAffine(const Assignment& assignment, const Environment& environment,
                               const Unit& unit);

// The operation of an assignment that is not `kSet`.
Op OpOf(Assignment::Mode mode);

}  // namespace htn
