// Reads the `types` section.
#pragma once

#include <span>

#include "planner/language/domain.h"
#include "planner/language/entries.h"
#include "planner/language/name_table.h"
#include "planner/language/reporter.h"

namespace htn {

// Fills the domain's enums and object types from those `entries` that declare one.
void DeclareTypes(std::span<const Entry> entries, Domain& domain, Names& names, Reporter& reporter);

}  // namespace htn
