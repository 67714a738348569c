// What the steps of a team plan must wait for, worked out by performing them.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "tests/reference/evaluator.h"

namespace htn::reference {

// For each step of a valid plan, all the earlier steps that have its agent or conflict with it.
std::vector<std::vector<int>> Conflicts(const Domain& domain, const Problem& problem,
                                        std::span<const Call> steps);
std::vector<std::vector<int>> Conflicts(const Domain& domain, Evaluator& evaluator, State state,
                                        std::span<const Call> steps);

struct Execution {
  std::optional<State> state;  // After the last step; empty if one could not be performed.
  bool overflowed = false;     // In `+=` or `-=` on an int.
};

Execution Execute(const Domain& domain, const Problem& problem, std::span<const Call> steps);

}  // namespace htn::reference
