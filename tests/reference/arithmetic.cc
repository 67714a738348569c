#include "tests/reference/arithmetic.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <limits>

namespace htn::reference {
namespace {

using Wide = __int128;

std::optional<Value> Int(Wide value) {
  if (value < std::numeric_limits<Word>::min() || value > std::numeric_limits<Word>::max()) {
    return std::nullopt;
  }
  return Value{static_cast<Word>(value)};
}

std::optional<Value> Float(double value) {
  if (!std::isfinite(value)) return std::nullopt;
  return Value{FromFloat(value)};
}

std::optional<Value> Whole(double value) {
  if (std::abs(value) > 1e30) return std::nullopt;
  return Int(static_cast<Wide>(value));
}

Wide FloorQuotient(Wide a, Wide b) {
  const bool rounded_up = a % b != 0 && (a < 0) != (b < 0);
  return a / b - (rounded_up ? 1 : 0);
}

double Remainder(double a, double b) {
  const double remainder = std::fmod(a, b);
  return remainder != 0 && (remainder < 0) != (b < 0) ? remainder + b : remainder;
}

// The operations that ints and floats share. `make` checks a result's range.
template <typename Number>
std::optional<Value> OnNumbers(Op op, Number a, Number b, std::optional<Value> (*make)(Number)) {
  switch (op) {
    case Op::kLess:
      return Value{a < b};
    case Op::kLessEqual:
      return Value{a <= b};
    case Op::kGreater:
      return Value{a > b};
    case Op::kGreaterEqual:
      return Value{a >= b};
    case Op::kNegate:
      return make(-a);
    case Op::kAdd:
      return make(a + b);
    case Op::kSubtract:
      return make(a - b);
    case Op::kMultiply:
      return make(a * b);
    case Op::kAbs:
      return make(a < 0 ? -a : a);
    case Op::kMin:
      return make(std::min(a, b));
    case Op::kMax:
      return make(std::max(a, b));
    default:
      std::abort();  // The checker gave an operation operands that it does not take.
  }
}

std::optional<Value> OnInts(Op op, Wide a, Wide b) {
  switch (op) {
    case Op::kToFloat:
      return Float(static_cast<double>(a));
    case Op::kFloorDivide:
      return b == 0 ? std::nullopt : Int(FloorQuotient(a, b));
    case Op::kModulo:
      return b == 0 ? std::nullopt : Int(a - b * FloorQuotient(a, b));
    default:
      return OnNumbers(op, a, b, Int);
  }
}

// Dividing by zero gives an infinity or not a number, which `Float` refuses.
std::optional<Value> OnFloats(Op op, double a, double b) {
  switch (op) {
    case Op::kDivide:
      return Float(a / b);
    case Op::kFloorDivide:
      return Float(std::round((a - Remainder(a, b)) / b));
    case Op::kModulo:
      return Float(Remainder(a, b));
    case Op::kPower:
      return Float(std::pow(a, b));
    case Op::kFloor:
      return Whole(std::floor(a));
    case Op::kCeil:
      return Whole(std::ceil(a));
    case Op::kSqrt:
      return Float(std::sqrt(a));
    case Op::kExp:
      return Float(std::exp(a));
    case Op::kLog:
      return Float(std::log(a));
    default:
      return OnNumbers(op, a, b, Float);
  }
}

// A float stands for a vec3 with that value on every axis.
double Component(const Operand& operand, int axis) {
  return ToFloat(operand.value[operand.kind == Kind::kVec3 ? axis : 0]);
}

std::optional<Value> OnVectors(Op op, const Operand& left, const Operand& right) {
  if (op == Op::kDistance) {
    double squares = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const double difference = Component(left, axis) - Component(right, axis);
      squares += difference * difference;
    }
    return Float(std::sqrt(squares));
  }
  Value result{};
  for (int axis = 0; axis < 3; ++axis) {
    const auto component = OnFloats(op, Component(left, axis), Component(right, axis));
    if (!component) return std::nullopt;
    result[axis] = (*component)[0];
  }
  return result;
}

}  // namespace

std::optional<Value> Calculate(Op op, const Operand& left, const Operand& right) {
  if (op == Op::kNot) return Value{left.value[0] == 0};
  if (op == Op::kEqual) return Value{left.value == right.value};
  if (op == Op::kNotEqual) return Value{left.value != right.value};
  if (left.kind == Kind::kVec3 || right.kind == Kind::kVec3) return OnVectors(op, left, right);
  if (left.kind == Kind::kInt) return OnInts(op, left.value[0], right.value[0]);
  return OnFloats(op, ToFloat(left.value[0]), ToFloat(right.value[0]));
}

}  // namespace htn::reference
