// The last parts of a token: its steps' draws, its decisions' extras, and the agent's memories.
// Whatever names something that no longer exists is left out on reading.
#pragma once

#include "planner/compiler/method_table.h"
#include "planner/live/token_names.h"

namespace htn {

void WriteExtras(const Domain& domain, const MethodTable& methods, const RunningPlan& plan,
                 NameWriter& out);

// The plan has its steps and nodes.
void ReadExtras(const Domain& domain, const MethodTable& methods, NameReader& in,
                RunningPlan& plan);

}  // namespace htn
