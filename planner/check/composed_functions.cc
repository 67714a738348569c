// The part of `Checker` that writes `clamp`, `lerp`, `dot`, `length` and `normalize` out in simpler
// operations. An argument that is used twice is checked twice, so that each copy has loop variables
// of its own.
#include <utility>

#include "planner/base/text.h"
#include "planner/check/checker.h"
#include "planner/model/name_table.h"

namespace htn {

Checker::Result Checker::Compose(const Syntax& call, Operands arguments) {
  constexpr Type kNumber{Kind::kFloat};
  constexpr Type kVector{Kind::kVec3};
  bool is_whole = true;
  const auto again = [&](std::size_t i) {
    Result copy = Expect(call.operands[i], arguments[i].type);
    is_whole &= copy.has_value();
    return copy.value_or(Expression());
  };
  // The parts have no text, since nobody wrote them.
  const auto make = [&](Op op, Type type, auto... operands) {
    Expression part = Make(op, type, call.text);
    part.text = {};
    (part.operands.push_back(std::move(operands)), ...);
    return part;
  };
  const auto number = [&](double value) {
    Expression constant = make(Op::kConstant, kNumber);
    constant.value = FromFloat(value);
    return constant;
  };
  const auto length = [&] {
    return make(Op::kDistance, kNumber, again(0),
                make(Op::kVec3, kVector, number(0), number(0), number(0)));
  };
  const auto product = [&](int axis) {
    Expression both = make(Op::kMultiply, kNumber, make(Op::kComponent, kNumber, again(0)),
                           make(Op::kComponent, kNumber, again(1)));
    for (Expression& component : both.operands) component.index = axis;
    return both;
  };

  const Type type = arguments[0].type;
  Expression result;
  if (call.word == "clamp") {
    result = make(Op::kMin, type, make(Op::kMax, type, arguments[0], arguments[1]), arguments[2]);
  } else if (call.word == "lerp") {  // This form is exact at both ends.
    Expression rest = make(Op::kSubtract, kNumber, number(1), again(2));
    result = make(Op::kAdd, type, make(Op::kMultiply, type, arguments[0], std::move(rest)),
                  make(Op::kMultiply, type, arguments[1], arguments[2]));
  } else if (call.word == "dot") {
    result = product(0);
    for (const int axis : {1, 2})
      result = make(Op::kAdd, kNumber, std::move(result), product(axis));
  } else if (call.word == "length") {
    result = length();
  } else {
    Expression has_length = make(Op::kGreater, {Kind::kBool}, length(), number(0));
    result = make(Op::kIf, kVector, std::move(has_length),
                  make(Op::kDivide, kVector, arguments[0], length()),
                  make(Op::kVec3, kVector, number(0), number(0), number(0)));
  }
  if (!is_whole) return std::nullopt;
  result.text = call.text;
  return result;
}

// Two numbers or two vectors, and a number.
Checker::Result Checker::Lerp(const Syntax& call) {
  Result from = Check(call.operands[0]);
  if (!from) return std::nullopt;
  if (from->type.kind == Kind::kInt) from = AsFloat(*std::move(from));
  if (!IsNumber(from->type) && from->type.kind != Kind::kVec3) {
    return Mismatch(*from, "a number or a vec3");
  }
  Result to = Expect(call.operands[1], from->type);
  Result part = Expect(call.operands[2], {Kind::kFloat});
  if (!to || !part) return std::nullopt;
  return Compose(call, {*std::move(from), *std::move(to), *std::move(part)});
}

}  // namespace htn
