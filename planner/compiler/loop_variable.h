// What every way of compiling a loop needs to know about the loop's variable.
#pragma once

#include "planner/compiler/unit.h"

namespace htn {

inline bool IsLocal(const Expression& expression, int local) {
  return expression.op == Op::kLocal && expression.index == local;
}

// The members of a type are the numbers after `before_first`, up to `last`.
struct Members {
  Operand before_first;
  Operand last;
};

inline Members MembersOf(Type type, Unit& unit) {
  if (type.kind == Kind::kObject) {
    return {Operand::Fixed(unit.layout.before_first(type.index)),
            Operand::Fixed(unit.layout.last(type.index))};
  }
  const auto count = static_cast<Word>(unit.domain.enums[type.index].members.size());
  return {unit.assembler.Constant(-1), unit.assembler.Constant(count - 1)};
}

}  // namespace htn
