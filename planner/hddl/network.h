// The parts of a task, a method, an action or a problem's `:htn`, and the network among them.
#pragma once

#include <initializer_list>
#include <string_view>
#include <vector>

#include "planner/hddl/formulas.h"

namespace htn::hddl {

// Each is null if it is absent.
struct Parts {
  Items parameters;
  const Item* task = nullptr;
  const Item* precondition = nullptr;
  const Item* effect = nullptr;
  const Item* subtasks = nullptr;  // In any of its spellings, as is the next.
  const Item* ordering = nullptr;
  const Item* constraints = nullptr;
  bool ordered = false;  // The subtasks are in their order.
};

// Whether a subtask is `(label (call))`, and not just the call.
inline bool IsLabelled(const Item& subtask) {
  return subtask.head() != kList && subtask.rest().Count() == 1 && subtask.rest().front().is_list();
}

// Reads `:key value ...` for `what`, which is such as "an action". It may have `:parameters` and
// the `allowed` keys.
Parts ReadParts(Items items, std::string_view what, std::initializer_list<Keyword> allowed,
                Source& source);

// The subtasks, in an order that they may have. `order`, which is empty, is filled if there are
// others. `tests` gains what their arguments need to be of their parameters' types. The network's
// variables are in scope.
std::vector<Subtask> ReadNetwork(const Parts& parts, Formulas& formulas, Conditions& tests,
                                 PartialOrder& order);

}  // namespace htn::hddl
