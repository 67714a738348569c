// Reads the expressions of derived values, each after those that it uses.
#pragma once

#include <span>

#include "planner/check/checker.h"
#include "planner/check/entries.h"
#include "planner/model/name_table.h"

namespace htn {

// `entries` and `derived` are in the same order. Fills `names.expansions`.
void ReadDerivedValues(Context& context, std::span<const Entry> entries, std::span<Derived> derived,
                       Names& names);

}  // namespace htn
