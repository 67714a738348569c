// Warns of keys that can have no effect where they stand. The first two run as a definition is
// read, while the places of its keys are at hand.
#pragma once

#include <cstddef>

#include "htn/domain.h"
#include "planner/check/checker.h"
#include "planner/document/fields.h"
#include "planner/document/reporter.h"

namespace htn {

void WarnOfIdleKeys(const Fields& fields, const Action& action, Reporter& reporter);

// The method is the last that `task` has so far, of `method_count`. The actions have been read.
void WarnOfIdleKeys(const Fields& fields, const Task& task, std::size_t method_count,
                    Context& context);

// Those of the root file's actions that only ever run `alongside`.
void WarnOfIdleKeysAlongside(const Domain& domain, Reporter& reporter);

}  // namespace htn
