// A request to a `Model`, if the tasks that it can reach are relational: their conditions and
// effects use only bools, enums and objects, and hold these only in tables of bools. All HDDL is.
#pragma once

#include <optional>

#include "htn/problem.h"
#include "planner/any/model.h"

namespace htn::any {

// The tasks are `script`'s, or `calls` if that is null. `goal` holds facts. All are valid.
std::optional<Model> Lower(const Domain& domain, const Objects& objects, Words calls,
                           const Script* script, Words goal);

}  // namespace htn::any
