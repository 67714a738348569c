#include "planner/check/constant_value.h"

#include "planner/check/checker.h"

namespace htn {

std::optional<double> ConstantValue(const Expression& expression) {
  if (!IsNumber(expression.type)) return std::nullopt;
  if (expression.op == Op::kConstant) {
    return expression.type.is_float() ? ToFloat(expression.value)
                                      : static_cast<double>(expression.value);
  }
  if (expression.operands.empty() || expression.operands.size() > 2) return std::nullopt;
  const std::optional<double> a = ConstantValue(expression.operands.front());
  const std::optional<double> b =
      a && expression.operands.size() == 2 ? ConstantValue(expression.operands.back()) : a;
  if (!a || !b) return std::nullopt;
  switch (expression.op) {
    case Op::kToFloat:
      return a;
    case Op::kNegate:
      return -*a;
    case Op::kAdd:
      return *a + *b;
    case Op::kSubtract:
      return *a - *b;
    case Op::kMultiply:
      return *a * *b;
    case Op::kDivide:
      return *b == 0 ? std::nullopt : std::optional(*a / *b);
    default:
      return std::nullopt;
  }
}

}  // namespace htn
