#include "planner/compiler/nearness.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "planner/machine/spatial_index.h"
#include "planner/model/comparison.h"
#include "planner/model/walk.h"

namespace htn {
namespace {

constexpr Type kFloatType{Kind::kFloat};
constexpr int kMostTerms = 256;  // In one condition, with derived values and lets written out.
constexpr int kMostDegree = 12;  // That many sums of modest numbers can be multiplied.

bool IsConstant(const Expression& expression, double value) {
  return expression.op == Op::kConstant && expression.value == FromFloat(value);
}

// An int that is written where a float is needed becomes a float.
Expression FoldInt(Expression expression) {
  const bool is_int = expression.op == Op::kToFloat && expression.operands[0].op == Op::kConstant;
  return is_int ? MakeFloat(static_cast<double>(expression.operands[0].value))
                : std::move(expression);
}

class NearnessFinder {
 public:
  NearnessFinder(int local, std::span<const int> unbound, std::span<const Let> lets,
                 const Environment& environment, const Unit& unit)
      : local_(local),
        lets_(lets),
        environment_(environment),
        unit_(unit),
        varying_(unbound.begin(), unbound.end()) {
    varying_.push_back(local);
    for (const Let& let : lets) varying_.push_back(let.local);
    std::ranges::sort(varying_);
  }

  std::optional<Nearness> Find(std::span<const Expression* const> conditions) {
    std::optional<Nearness> found;
    std::size_t trial_count = 0;
    for (const Expression* condition : conditions) {
      terms_left_ = kMostTerms;
      const Expression flat = Flatten(*condition, nullptr);
      if (terms_left_ < 0) break;
      if (std::optional<Nearness> bound = Bound(flat, true)) {
        Combine(Op::kMin, found, *std::move(bound));
        trial_count = trials_.size();
      }
      if (!is_safe_) break;
    }
    if (!found) return std::nullopt;
    trials_.resize(trial_count);
    std::erase_if(trials_, [&](const Nearness::Trial& trial) {
      return AreSame(trial.value, found->centre) ||
             (!trial.must_be_modest && AreSame(trial.value, found->radius));
    });
    found->trials = std::move(trials_);
    return found;
  }

 private:
  bool IsFixed(const Expression& expression) const { return !UsesAny(expression, varying_); }

  // Writes out the derived values and lets that depend on the loop. `arguments` are those of the
  // derived value that the expression is part of.
  Expression Flatten(const Expression& expression, const std::vector<Expression>* arguments) {
    if (--terms_left_ < 0) return {};
    if (expression.op == Op::kLocal && arguments != nullptr) {
      const Expression& argument = (*arguments)[expression.index];
      terms_left_ -= static_cast<int>(
          std::min<std::int64_t>(unit_.analysis.traits.Of(argument).size, kMostTerms));
      return argument;
    }
    if (expression.op == Op::kLocal) {
      const auto let = std::ranges::find(lets_, expression.index, &Let::local);
      if (let != lets_.end()) return Flatten(let->value, nullptr);
    }
    if (!expression.loops.empty()) return expression;
    Expression flat{
        expression.op,       expression.type, expression.index, expression.value, {}, {},
        expression.location, expression.text};
    for (const Expression& operand : expression.operands)
      flat.operands.push_back(Flatten(operand, arguments));
    if (flat.op != Op::kDerived || IsFixed(flat)) return FoldInt(std::move(flat));
    const Derived& derived = unit_.domain.derived[flat.index];
    if (std::ssize(derived.locals) != derived.parameter_count) return flat;
    for (const Expression& argument : flat.operands) {
      if (!IsSafe(argument) || !IsSurelySome(argument)) terms_left_ = -1;
    }
    return Flatten(derived.value, &flat.operands);
  }

  // The bound that the condition sets if it is `wanted`. Any part that is evaluated after
  // something unsafe sets none.
  std::optional<Nearness> Bound(const Expression& condition, bool wanted) {
    if (condition.op == Op::kNot) return Bound(condition.operands[0], !wanted);
    if (condition.op == Op::kAnd || condition.op == Op::kOr) {
      return (condition.op == Op::kAnd) == wanted ? BoundOfAll(condition.operands, wanted)
                                                  : BoundOfAny(condition.operands, wanted);
    }
    is_safe_ = is_safe_ && IsSafe(condition);
    std::optional<Comparison> comparison = Comparison::Of(condition.op);
    if (!is_safe_ || !comparison || !condition.operands[0].type.is_float()) return std::nullopt;
    if (!wanted) comparison = comparison->Negated();
    const int side = IsFixed(condition.operands[0]) ? 1 : 0;
    if (!IsFixed(condition.operands[1 - side])) return std::nullopt;
    return Solve(condition.operands[side], side == 0 ? *comparison : comparison->Mirrored(),
                 condition.operands[1 - side]);
  }

  std::optional<Nearness> BoundOfAll(std::span<const Expression> conditions, bool wanted) {
    std::optional<Nearness> found;
    for (const Expression& condition : conditions) {
      if (std::optional<Nearness> bound = Bound(condition, wanted))
        Combine(Op::kMin, found, *std::move(bound));
    }
    return found;
  }

  // For an object outside all the bounds, each condition gets no further than its own.
  std::optional<Nearness> BoundOfAny(std::span<const Expression> conditions, bool wanted) {
    const bool was_safe = is_safe_;
    bool stays_safe = was_safe;
    bool has_all = true;
    std::optional<Nearness> found;
    for (const Expression& condition : conditions) {
      is_safe_ = was_safe;
      std::optional<Nearness> bound = Bound(condition, wanted);
      has_all &= bound && Combine(Op::kMax, found, *std::move(bound));
      stays_safe &= is_safe_;
    }
    is_safe_ = stays_safe;
    return has_all ? std::move(found) : std::nullopt;
  }

  // Returns false, and keeps the first, if they are not about the same point.
  static bool Combine(Op op, std::optional<Nearness>& first, Nearness second) {
    if (!first) {
      first = std::move(second);
      return true;
    }
    if (first->variable != second.variable || first->is_squared != second.is_squared ||
        !AreSame(first->centre, second.centre))
      return false;
    first->radius =
        MakeExpression(op, kFloatType, {std::move(first->radius), std::move(second.radius)});
    return true;
  }

  // Moves all but the distance over to the limit's side, with room for what rounding may do.
  std::optional<Nearness> Solve(const Expression& value, Comparison comparison, Expression limit) {
    if (std::optional<Nearness> near = AsDistance(value)) {
      if (!comparison.Excludes({Comparison::kGreater})) return std::nullopt;
      near->radius = std::move(limit);
      return near;
    }
    const auto make = [](Op op, auto... operands) {
      return MakeExpression(op, kFloatType, {std::move(operands)...});
    };
    if (value.op == Op::kNegate)
      return Solve(value.operands[0], comparison.Mirrored(), make(Op::kNegate, std::move(limit)));
    if (value.operands.size() != 2 || !comparison.IsOrdering()) return std::nullopt;
    const int side = IsFixed(value.operands[0]) ? 1 : 0;
    const Expression& other = value.operands[1 - side];
    if (!IsFixed(other)) return std::nullopt;
    Expression size = make(Op::kAbs, limit);
    if (value.op == Op::kAdd || value.op == Op::kSubtract) {
      size = make(Op::kAdd, std::move(size), make(Op::kAbs, other));
      const bool is_mirrored = value.op == Op::kSubtract && side == 1;
      limit = is_mirrored
                  ? make(Op::kSubtract, other, std::move(limit))
                  : make(value.op == Op::kAdd ? Op::kSubtract : Op::kAdd, std::move(limit), other);
      if (is_mirrored) comparison = comparison.Mirrored();
    } else if (other.op == Op::kConstant && std::abs(ToFloat(other.value)) >= 1 / kModest &&
               (value.op == Op::kMultiply || (value.op == Op::kDivide && side == 0))) {
      limit =
          make(value.op == Op::kMultiply ? Op::kDivide : Op::kMultiply, std::move(limit), other);
      size = make(Op::kAdd, make(Op::kAbs, limit), MakeFloat(1e-100));
      if (ToFloat(other.value) < 0) comparison = comparison.Mirrored();
    } else {
      return std::nullopt;
    }
    const double room = comparison.Excludes({Comparison::kGreater}) ? 1e-12 : -1e-12;
    limit = make(Op::kAdd, std::move(limit), make(Op::kMultiply, std::move(size), MakeFloat(room)));
    if (unit_.analysis.traits.Of(limit).size > kMostTerms) return std::nullopt;
    return Solve(value.operands[side], comparison, std::move(limit));
  }

  bool IsPosition(const Expression& expression) const {
    return expression.op == Op::kVariable && expression.type.kind == Kind::kVec3 &&
           expression.operands.size() == 1 && expression.operands[0].op == Op::kLocal &&
           expression.operands[0].index == local_ &&
           unit_.layout.variables[expression.index].form == Storage::Form::kDense;
  }

  // `ends` are two points, of which one may be the object's position.
  std::optional<Nearness> Between(std::span<const Expression> ends) const {
    for (const int side : {0, 1}) {
      if (IsPosition(ends[side]) && IsFixed(ends[1 - side]))
        return Nearness{ends[side].index, ends[1 - side]};
    }
    return std::nullopt;
  }

  std::optional<Nearness> AsOffset(const Expression& vector) const {
    return vector.op == Op::kSubtract ? Between(vector.operands) : std::nullopt;
  }

  // A distance as `distance` or `length` gives it, or its square as a product, a power or `dot`.
  std::optional<Nearness> AsDistance(const Expression& value) const {
    const std::vector<Expression>& operands = value.operands;
    if (value.op == Op::kDistance) {
      const auto is_zero = [](const Expression& part) { return IsConstant(part, 0); };
      const bool is_length =
          operands[1].op == Op::kVec3 && std::ranges::all_of(operands[1].operands, is_zero);
      std::optional<Nearness> near = Between(operands);
      return near || !is_length ? near : AsOffset(operands[0]);
    }
    std::optional<Nearness> near;
    if (const Expression* const root = RootOf(value)) {
      near = AsDistance(*root);
      if (near && near->is_squared) return std::nullopt;
    } else if (value.op == Op::kAdd && operands[0].op == Op::kAdd) {
      const Expression* const parts[] = {RootOf(operands[0].operands[0]),
                                         RootOf(operands[0].operands[1]), RootOf(operands[1])};
      for (int axis = 0; axis < 3; ++axis) {
        if (parts[axis] == nullptr || parts[axis]->op != Op::kComponent ||
            parts[axis]->index != axis || !AreSame(parts[axis]->operands[0], parts[0]->operands[0]))
          return std::nullopt;
      }
      near = AsOffset(parts[0]->operands[0]);
    }
    if (near) near->is_squared = true;
    return near;
  }

  // Null unless the value is written as a square.
  static const Expression* RootOf(const Expression& value) {
    const bool is_square =
        (value.op == Op::kMultiply && AreSame(value.operands[0], value.operands[1])) ||
        (value.op == Op::kPower && IsConstant(value.operands[1], 2));
    return is_square ? &value.operands[0] : nullptr;
  }

  // Returns false if it cannot be tried out before the loop.
  bool AddTrial(const Expression& value, bool must_be_modest) {
    const Traits traits = unit_.analysis.traits.Of(value);
    if (traits.reads_sensed || traits.draws) return false;
    if (value.op == Op::kConstant)
      return !must_be_modest || std::abs(ToFloat(value.value)) <= kModest;
    const auto is_same = [&](const Nearness::Trial& trial) {
      return trial.must_be_modest >= must_be_modest && AreSame(trial.value, value);
    };
    if (std::ranges::none_of(trials_, is_same)) trials_.push_back({value, must_be_modest});
    return true;
  }

  bool UsesNullable(const Expression& expression) const {
    bool uses = expression.op == Op::kLocal && environment_.locals[expression.index].nullable;
    ForEachChild(expression, [&](const Expression& child) { uses |= UsesNullable(child); });
    return uses;
  }

  bool IsSurelySome(const Expression& key) {
    if (key.type.kind != Kind::kObject || NamesObject(key) ||
        (key.op == Op::kLocal && !UsesNullable(key)))
      return true;
    return key.op != Op::kConstant && IsFixed(key) && AddTrial(key, false);
  }

  bool IsSafe(const Expression& expression) {
    if (!unit_.analysis.traits.Of(expression).may_fail && !UsesNullable(expression)) return true;
    if (IsFixed(expression)) return expression.op == Op::kLocal || AddTrial(expression, false);
    const auto is_safe = [this](const Expression& operand) { return IsSafe(operand); };
    if (expression.op == Op::kVariable) {
      return unit_.domain.variables[expression.index].scope != Scope::kSensed &&
             std::ranges::all_of(expression.operands, [&](const Expression& key) {
               return IsSafe(key) && IsSurelySome(key);
             });
    }
    const bool only_compares = Comparison::Of(expression.op) || expression.op == Op::kIsA ||
                               (expression.op >= Op::kNot && expression.op <= Op::kIf);
    if (only_compares) return std::ranges::all_of(expression.operands, is_safe);
    return DegreeOf(expression) <= kMostDegree;
  }

  // How many modest numbers a float or a vec3 may be a product of. More than the most if unknown.
  int DegreeOf(const Expression& value) {
    constexpr int kUnknown = kMostDegree + 1;
    if (!value.type.is_float() && value.type.kind != Kind::kVec3) return kUnknown;
    if (IsFixed(value)) {
      const auto is_constant = [](const Expression& part) { return part.op == Op::kConstant; };
      if (value.op != Op::kVec3 || !std::ranges::all_of(value.operands, is_constant))
        return AddTrial(value, true) ? 1 : kUnknown;
    }
    if (IsPosition(value)) {
      table_ = table_.value_or(value.index);
      return table_ == value.index ? 1 : kUnknown;
    }
    int most = 0;
    int sum = 0;
    if (!value.loops.empty() || value.op == Op::kVariable || value.op == Op::kDerived)
      return kUnknown;
    for (const Expression& operand : value.operands) {
      const int degree = DegreeOf(operand);
      most = std::max(most, degree);
      sum += degree;
    }
    switch (value.op) {
      case Op::kAdd:
      case Op::kSubtract:
      case Op::kNegate:
      case Op::kAbs:
      case Op::kMin:
      case Op::kMax:
      case Op::kVec3:
      case Op::kComponent:
        return most;
      case Op::kMultiply:
        return sum;
      case Op::kDivide:
        return value.operands[1].op == Op::kConstant &&
                       std::abs(ToFloat(value.operands[1].value)) >= 1 / kModest
                   ? sum
                   : kUnknown;
      case Op::kPower:
        return RootOf(value) != nullptr ? 2 * most : kUnknown;
      case Op::kDistance:
        return 2 * most <= kMostDegree ? most : kUnknown;
      default:
        return kUnknown;
    }
  }

  const int local_;
  const std::span<const Let> lets_;
  const Environment& environment_;
  const Unit& unit_;
  std::vector<int> varying_;
  std::vector<Nearness::Trial> trials_;
  std::optional<int> table_;  // The only one whose positions are known to be modest.
  int terms_left_ = 0;
  bool is_safe_ = true;  // So far.
};

}  // namespace

std::optional<Nearness> FindNearness(std::span<const Expression* const> conditions, int local,
                                     std::span<const int> unbound, std::span<const Let> lets,
                                     const Environment& environment, const Unit& unit) {
  if (environment.TypeOf(local).kind != Kind::kObject || !unit.analysis.has_positions ||
      unit.features.traced || unit.features.observed)
    return std::nullopt;
  return NearnessFinder(local, unbound, lets, environment, unit).Find(conditions);
}

Expression MakeExpression(Op op, Type type, std::vector<Expression> operands) {
  return {.op = op, .type = type, .operands = std::move(operands)};
}

Expression MakeFloat(double value) { return {.type = kFloatType, .value = FromFloat(value)}; }

Expression MakeLocal(Operand value, Environment& environment) {
  environment.locals.push_back({value});
  return {.op = Op::kLocal,
          .type = kFloatType,
          .index = static_cast<int>(environment.locals.size()) - 1};
}

}  // namespace htn
