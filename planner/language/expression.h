// A type-checked expression, with every name resolved and every conversion explicit.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "planner/language/diagnostic.h"
#include "planner/language/value.h"

namespace htn {

// Operands are evaluated left to right. Unless an entry says otherwise they share one type: the
// checker wraps an int in `kToFloat` wherever a float is needed. Integer overflow, division by zero
// and a float result that is not finite are evaluation errors.
enum class Op : std::uint8_t {
  kConstant,  // `value`. Never a vec3. A minus sign before a number is part of the constant.
  kLocal,     // Local `index` of the enclosing definition.
  kVariable,  // `Domain::variables[index]`; operands are its keys. A null key is an error.
  kDerived,   // `Domain::derived[index]`; operands are its arguments. A null one is an error.
  kObject,    // Constant number `value`, from 0, of `Domain::object_types[index]`. Never null.
  kIsA,       // Whether its one operand is of `Domain::object_types[index]` or a subtype.

  kNot,
  kAnd,  // Two or more operands, stopping at the first that decides. `a < b < c` becomes kAnd.
  kOr,
  kIf,  // Condition, value when true, value when false. Only one value is evaluated.

  kEqual,  // Any type, vec3 included. `x in [a, b]` becomes `x == a or x == b`.
  kNotEqual,
  kLess,  // Ints or floats.
  kLessEqual,
  kGreater,
  kGreaterEqual,

  kToFloat,
  kNegate,       // Int, float or vec3.
  kAdd,          // Ints, floats or vec3s.
  kSubtract,     // Ints, floats or vec3s.
  kMultiply,     // Ints, floats, or a vec3 and a float in either order.
  kDivide,       // Floats, or a vec3 and then a float.
  kFloorDivide,  // Rounds toward minus infinity. For floats: round((a - a % b) / b), a float.
  kModulo,       // Has the divisor's sign. For floats: fmod(a, b), plus b if the signs differ.
  kPower,        // Floats.
  kAbs,          // Int or float.
  kMin,          // Two or more ints or floats.
  kMax,
  kFloor,  // Float to int.
  kCeil,
  kSqrt,
  kExp,
  kLog,
  kDistance,   // sqrt(dx * dx + dy * dy + dz * dz).
  kVec3,       // Three floats.
  kComponent,  // Component `index` of a vec3.

  // One operand, evaluated for each binding of `loops` in order.
  kAnyOf,  // Stops at the first true one.
  kAllOf,  // Stops at the first false one.
  kSumOf,  // Ints, floats or vec3s, added to zero one at a time.
  kMinOf,  // Ints or floats. No binding is an error.
  kMaxOf,
};

struct Loop;

struct Expression {
  Op op = Op::kConstant;
  Type type;  // Never `Kind::kProbability`: a probability reads as a float.
  int index = 0;
  Word value = 0;
  std::vector<Expression> operands;
  std::vector<Loop> loops;
  Location location;
  // As the author wrote it, owned by the `Domain` or `Script`. Empty for a node that nobody wrote.
  std::string_view text;
};

// `for x in T if filter`. In a list of loops the first is the outermost. A bare `if filter` after
// an effect or a subtask is a loop without a local, which runs once or not at all.
struct Loop {
  std::optional<int> local;  // Ranges over the local's type, an enum or an object type.
  std::optional<Expression> filter;
};

}  // namespace htn
