// The reference planner's arithmetic. Integers are worked out in 128 bits, then checked for range.
#pragma once

#include <optional>

#include "htn/domain.h"
#include "tests/reference/state.h"

namespace htn::reference {

struct Operand {
  Kind kind = Kind::kInt;
  Value value{};
};

// `op` applied to one or two operands of the types that expression.h allows. Empty for an
// evaluation error.
std::optional<Value> Calculate(Op op, const Operand& left, const Operand& right = {});

}  // namespace htn::reference
