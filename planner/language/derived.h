// Reads the expressions of derived values, each after those that it uses.
#pragma once

#include <span>

#include "planner/language/checker.h"
#include "planner/language/entries.h"
#include "planner/language/name_table.h"

namespace htn {

// `entries` and `derived` are in the same order. Fills `names.expansions`.
void ReadDerivedValues(Context& context, std::span<const Entry> entries, std::span<Derived> derived,
                       Names& names);

}  // namespace htn
