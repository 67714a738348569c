// An HDDL domain, lowered to the `Domain` that a YAML one becomes. Reach it through `LoadDomain`.
//
// Types form a tree under `object`. A predicate is a bool `state` variable, and a function a float
// `world` one that only costs read. An effect sets a constant. A method's variables that appear in
// its `:task` are the task's own parameters, and the rest are its `with`. formulas.h says how types
// are enforced.
#pragma once

#include "htn/domain.h"
#include "planner/document/reporter.h"

namespace htn {

// Fills a domain that has its one file and an empty `text`. It is unusable if a mistake is
// reported.
void ReadHddlDomain(Domain& domain, Reporter& reporter);

}  // namespace htn
