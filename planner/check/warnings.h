// Finds what is valid in a domain but cannot be what its author meant. A warning is given only when
// it is certain.
#pragma once

#include "htn/domain.h"
#include "planner/document/reporter.h"

namespace htn {

// What the root file declares and nothing uses. An imported library may offer more than is needed.
void WarnOfUnused(const Domain& domain, Reporter& reporter);

// Methods that can never be chosen, and actions that can never run.
void WarnOfDeadChoices(const Domain& domain, Reporter& reporter);

// Methods that a later method's own steps can enable, until they say whether they interrupt; and
// later steps whose `while` nothing has tested.
void WarnOfOwnSteps(const Domain& domain, Reporter& reporter);

// Tasks whose every decomposition leads back into recursion.
void WarnOfEndlessRecursion(const Domain& domain, Reporter& reporter);

}  // namespace htn
