#include "planner/compiler/traits.h"

#include <algorithm>

#include "planner/model/walk.h"

namespace htn {
namespace {

bool MayBeNull(const Expression& expression) {
  return expression.type.kind == Kind::kObject && expression.op != Op::kLocal &&
         !NamesObject(expression);
}

// Whether the operation itself can fail, given its operands.
bool MayFail(const Expression& expression) {
  switch (expression.op) {
    case Op::kVariable:
    case Op::kDerived:
      return std::any_of(expression.operands.begin(), expression.operands.end(), MayBeNull);
    case Op::kNegate:
    case Op::kAbs:
      return expression.type.kind == Kind::kInt;
    case Op::kAdd:
    case Op::kSubtract:
    case Op::kMultiply:
    case Op::kDivide:
    case Op::kFloorDivide:
    case Op::kModulo:
    case Op::kPower:
    case Op::kFloor:
    case Op::kCeil:
    case Op::kSqrt:
    case Op::kExp:
    case Op::kLog:
    case Op::kDistance:
    case Op::kSumOf:
    case Op::kMinOf:
    case Op::kMaxOf:
    case Op::kRandom:
      return true;
    default:
      return false;
  }
}

}  // namespace

TraitsTable::TraitsTable(const Domain& domain) : domain_(domain), derived_(domain.derived.size()) {
  for (std::size_t i = 0; i < derived_.size(); ++i) {
    Measure(domain.derived[i].value);
    derived_[i] = Of(domain.derived[i].value);
  }
}

// Fills in the derived values that the expression uses.
void TraitsTable::Measure(const Expression& expression) {
  if (expression.op == Op::kDerived && !derived_[expression.index]) {
    const Expression& value = domain_.derived[expression.index].value;
    Measure(value);
    derived_[expression.index] = Of(value);
  }
  ForEachChild(expression, [&](const Expression& child) { Measure(child); });
}

Traits TraitsTable::Of(const Expression& expression) const {
  const bool sensed =
      expression.op == Op::kVariable && domain_.variables[expression.index].scope == Scope::kSensed;
  Traits traits{sensed || MayFail(expression), sensed, expression.op == Op::kRandom,
                !expression.loops.empty(), 1};
  traits.reads_world = traits.loops || (expression.op == Op::kVariable &&
                                        domain_.variables[expression.index].scope == Scope::kWorld);
  if (expression.op == Op::kDerived) traits += derived_[expression.index].value_or(Traits{});
  ForEachChild(expression, [&](const Expression& child) { traits += Of(child); });
  return traits;
}

}  // namespace htn
