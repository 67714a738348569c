// A domain's `:types`.
#pragma once

#include <vector>

#include "planner/hddl/glossary.h"

namespace htn::hddl {

// Numbers the types under the root `object`, and gives their names meanings. A type that is only
// named as a parent is declared by that. A constant that is declared with several types gets
// the narrowest as its `chosen_type`, or if there is none a new type, `a&b`, under them all.
void DeclareTypes(Items sections, Glossary& glossary, std::vector<ObjectType>& types,
                  std::vector<ExtraParent>& extra_parents);

}  // namespace htn::hddl
