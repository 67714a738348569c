// A domain's `:types`.
#pragma once

#include <vector>

#include "planner/hddl/glossary.h"

namespace htn::hddl {

// Numbers the types under the root `object`, and gives their names meanings. A type that is only
// named as a parent is declared by that.
void DeclareTypes(Items sections, Glossary& glossary, std::vector<ObjectType>& types,
                  std::vector<ExtraParent>& extra_parents);

}  // namespace htn::hddl
