// Finds what the calls of an `any_order` method read and write, down to single entries where the
// keys are the calls' arguments. See planner/machine/any_order.h.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "planner/compiler/unit.h"
#include "planner/machine/any_order.h"

namespace htn {

struct CallUses {
  std::vector<VariableUse> uses;  // Ascending. Only those that another might disturb.
  bool has_while = false;         // An action that they reach has one.
};

// `caller` is the task that has the method. The result is empty if the order of the calls may
// matter whatever they use, or if they reach too much to look through.
std::optional<CallUses> FindCallUses(const Unit& unit, const Definition& caller,
                                     std::span<const Subtask> calls);

}  // namespace htn
