// Finds the words of a running plan that are objects, or null in an object's place.
#pragma once

#include "absl/functional/function_ref.h"
#include "planner/search/running_plan.h"

namespace htn {

using ObjectVisitor = absl::FunctionRef<void(Word&)>;

// Those of what it is going to do: its calls, choices, writes and actions alongside.
void ForEachPlannedObject(const Domain& domain, RunningPlan& plan, ObjectVisitor visit);
// All the others: what it foresees, holds, remembers, and had barred.
void ForEachNotedObject(const Domain& domain, RunningPlan& plan, ObjectVisitor visit);

void ForEachObjectOfCalls(const Domain& domain, std::span<Word> calls, ObjectVisitor visit);

}  // namespace htn
