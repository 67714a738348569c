// Reads the `types` section.
#pragma once

#include <span>

#include "htn/domain.h"
#include "planner/check/entries.h"
#include "planner/document/reporter.h"
#include "planner/model/name_table.h"

namespace htn {

// Fills the domain's enums and object types from those `entries` that declare one.
void DeclareTypes(std::span<const Entry> entries, Domain& domain, Names& names, Reporter& reporter);

}  // namespace htn
