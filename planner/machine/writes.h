// A stretch of the trail as data, which holds for any machine with the same layout and objects.
// Each write is a slot and its value, or a sparse table's complement, a key and a value.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/functional/function_ref.h"
#include "planner/machine/machine.h"

namespace htn {

// Appends what has been written to the state since the trail held `from` writes.
void ListWrites(Machine& machine, std::int64_t from, std::vector<Word>& writes);
// Likewise, for those tables alone whose variables are wanted.
void ListTableWrites(Machine& machine, const Domain& domain, std::int64_t from,
                     std::vector<Word>& writes, absl::FunctionRef<bool(int variable)> is_wanted);

void RepeatWrites(Words writes, Machine& machine);

}  // namespace htn
