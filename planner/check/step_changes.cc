#include "planner/check/step_changes.h"

#include <algorithm>

#include "planner/check/constant_value.h"
#include "planner/model/walk.h"

namespace htn {
namespace {

constexpr unsigned kRises = StepChanges::kRises;
constexpr unsigned kFalls = StepChanges::kFalls;
constexpr unsigned kEither = StepChanges::kEither;

unsigned Reversed(unsigned ways) { return (ways & kRises) << 1 | (ways & kFalls) >> 1; }

std::optional<double> KnownValueOf(const Expression& term, const KnownValues& parameters) {
  if (term.op == Op::kToFloat) return KnownValueOf(term.operands[0], parameters);
  if (term.op == Op::kLocal)
    return term.index < std::ssize(parameters) ? parameters[term.index] : std::nullopt;
  if (term.op == Op::kConstant && !term.type.is_float()) return static_cast<double>(term.value);
  return ConstantValue(term);
}

// The ways in which adding it moves a number.
unsigned WaysOfAmount(const Expression& amount, const KnownValues& parameters) {
  if (const std::optional<double> value = KnownValueOf(amount, parameters))
    return (*value > 0 ? kRises : 0) | (*value < 0 ? kFalls : 0);
  if (amount.op == Op::kToFloat) return WaysOfAmount(amount.operands[0], parameters);
  if (amount.op == Op::kNegate) return Reversed(WaysOfAmount(amount.operands[0], parameters));
  return amount.op == Op::kSubtract || amount.op == Op::kIf ? kEither : kRises;
}

// For a value such as `ammo - 1` or `min(hp + 10, 100)`: the ways in which it moves its target.
std::optional<unsigned> WaysOfUpdate(const Expression& value, const Expression& target,
                                     const KnownValues& parameters) {
  const std::vector<Expression>& terms = value.operands;
  const auto is_target = [&](const Expression& term) { return term.text == target.text; };
  if (value.op == Op::kAdd && is_target(terms[0])) return WaysOfAmount(terms[1], parameters);
  if (value.op == Op::kAdd && is_target(terms[1])) return WaysOfAmount(terms[0], parameters);
  if (value.op == Op::kSubtract && is_target(terms[0]))
    return Reversed(WaysOfAmount(terms[1], parameters));
  if (value.op != Op::kMin && value.op != Op::kMax) return std::nullopt;
  for (const Expression& term : terms) {
    if (is_target(term)) return value.op == Op::kMin ? kFalls : kRises;
    if (const std::optional<unsigned> ways = WaysOfUpdate(term, target, parameters)) return ways;
  }
  return std::nullopt;
}

// None unless the assignment moves a number from its old value.
std::optional<unsigned> WaysOfAssignment(const Assignment& write, const KnownValues& parameters) {
  using Mode = Assignment::Mode;
  if (write.target.type.kind == Kind::kVec3) return std::nullopt;
  if (write.mode == Mode::kSet) return WaysOfUpdate(write.value, write.target, parameters);
  if (write.mode == Mode::kAdd) return WaysOfAmount(write.value, parameters);
  if (write.mode == Mode::kSubtract) return Reversed(WaysOfAmount(write.value, parameters));
  const double factor = KnownValueOf(write.value, parameters).value_or(-1);
  return factor < 0 ? kEither : (factor > 1 ? kRises : 0) | (factor < 1 ? kFalls : 0);
}

// In which the left side has to move for the comparison to come true.
unsigned WaysToReach(Comparison relation) {
  if (!relation.IsOrdering()) return kEither;
  return (relation.holds_for & Comparison::kGreater) != 0 ? kRises : kFalls;
}

bool MayBeSameEntry(const KnownValues& keys, const KnownValues& others) {
  return std::ranges::equal(keys, others, [](auto a, auto b) { return !a || !b || *a == *b; });
}

bool StandsIn(double value, Comparison relation, double bound) {
  const unsigned order = value < bound   ? Comparison::kLess
                         : value > bound ? Comparison::kGreater
                                         : Comparison::kEqual;
  return (relation.holds_for & order) != 0;
}

bool MayStandIn(const Expression& term, const KnownValues& parameters, Comparison relation,
                double bound) {
  if (term.op == Op::kIf) {
    return MayStandIn(term.operands[1], parameters, relation, bound) ||
           MayStandIn(term.operands[2], parameters, relation, bound);
  }
  const std::optional<double> value = KnownValueOf(term, parameters);
  return !value || StandsIn(*value, relation, bound);
}

}  // namespace

KnownValues KnownValuesOf(std::span<const Expression> expressions, const KnownValues& parameters) {
  KnownValues values;
  values.reserve(expressions.size());
  for (const Expression& term : expressions) values.push_back(KnownValueOf(term, parameters));
  return values;
}

void StepChanges::Add(const Subtask& call, const Method& method) {
  std::vector<std::pair<int, KnownValues>> open;
  const auto reach = [&](const Subtask& subtask, const KnownValues& parameters) {
    work_left_ -= 1 + std::ssize(subtask.arguments);
    if (subtask.callee == kPause || work_left_ < 0) return;
    std::pair reached(subtask.callee, KnownValuesOf(subtask.arguments, parameters));
    if (visited_.insert(reached).second) open.push_back(std::move(reached));
  };
  reach(call, {});
  while (!open.empty() && work_left_ >= 0) {
    const std::pair<int, KnownValues> next = std::move(open.back());
    open.pop_back();
    if (domain_.is_action(next.first)) {
      AddWrites(domain_.actions[next.first], next.second, method);
      continue;
    }
    ForEachDo(domain_.task(next.first), [&](std::span<const Subtask> subtasks, const Method*) {
      --work_left_;
      for (const Subtask& subtask : subtasks) reach(subtask, next.second);
    });
  }
}

void StepChanges::AddWrites(const Action& action, const KnownValues& parameters,
                            const Method& method) {
  ForEachAssignment(action, [&](const Assignment& write) {
    work_left_ -= 1 + std::ssize(write.target.text) + std::ssize(write.value.text);
    Change change{&method, &action, KnownValuesOf(write.target.operands, parameters)};
    if (const std::optional<unsigned> ways = WaysOfAssignment(write, parameters)) {
      change.is_amount = true;
      change.ways = *ways;
    } else if (write.mode == Assignment::Mode::kSet) {
      change.value = KnownValueOf(write.value, parameters);
      change.is_never_null = write.value.type.kind == Kind::kObject &&
                             write.value.op == Op::kLocal &&
                             write.value.index < action.parameter_count;
      if (change.value && write.target.type.kind == Kind::kBool)
        change.ways = *change.value != 0 ? kRises : kFalls;
    }
    changes_[write.target.index].push_back(std::move(change));
  });
}

const StepChanges::Change* StepChanges::Find(const Expression& term, const KnownValues& parameters,
                                             const Wanted& wanted) {
  if (--work_left_ < 0) return nullptr;
  const std::span<const Expression> terms = term.operands;
  const unsigned ways = wanted.ways;
  if (const std::optional<Comparison> relation = Comparison::Of(term.op)) {
    if (ways == kEither) return FindInAny(terms, parameters, kEither);
    return FindInComparison(term, parameters, ways == kRises ? *relation : relation->Negated());
  }
  const Change* found = nullptr;
  switch (term.op) {
    case Op::kVariable:
      found = FindInEntry(term, parameters, wanted);
      return found != nullptr ? found : FindInAny(terms, parameters, kEither);
    case Op::kDerived:
      found = Find(domain_.derived[term.index].value, KnownValuesOf(terms, parameters), wanted);
      return found != nullptr ? found : FindInAny(terms, parameters, kEither);
    case Op::kToFloat:
      return Find(terms[0], parameters, wanted);
    case Op::kNot:
    case Op::kNegate:
      return Find(terms[0], parameters, {Reversed(ways)});
    case Op::kSubtract:
      found = Find(terms[0], parameters, {ways});
      return found != nullptr ? found : Find(terms[1], parameters, {Reversed(ways)});
    case Op::kIf:
      return FindInBranches(terms, parameters, wanted);
    case Op::kMultiply:
    case Op::kDivide:
    case Op::kFloorDivide: {
      const auto times = [&](const Expression& factor) {
        return WaysOfAmount(factor, parameters) == kRises ? ways : kEither;
      };
      found = Find(terms[0], parameters, {times(terms[1])});
      if (found != nullptr) return found;
      return Find(terms[1], parameters,
                  {term.op == Op::kMultiply ? times(terms[0]) : Reversed(times(terms[0]))});
    }
    case Op::kAnd:
    case Op::kOr:
    case Op::kAdd:
    case Op::kMin:
    case Op::kMax:
    case Op::kFloor:
    case Op::kCeil:
    case Op::kSqrt:
    case Op::kExp:
    case Op::kLog:
      return FindInAny(terms, parameters, ways);
    default:
      return term.loops.empty() ? FindInAny(terms, parameters, kEither)
                                : FindInLoop(term, parameters, ways);
  }
}

const StepChanges::Change* StepChanges::FindInAny(std::span<const Expression> terms,
                                                  const KnownValues& parameters, unsigned ways) {
  for (const Expression& term : terms) {
    if (const Change* found = Find(term, parameters, {ways})) return found;
  }
  return nullptr;
}

const StepChanges::Change* StepChanges::FindInEntry(const Expression& entry,
                                                    const KnownValues& parameters,
                                                    const Wanted& wanted) {
  const auto changes = changes_.find(entry.index);
  if (changes == changes_.end()) return nullptr;
  work_left_ -= std::ssize(changes->second);
  const KnownValues keys = KnownValuesOf(entry.operands, parameters);
  const bool tests_zero = wanted.relation && !wanted.relation->IsOrdering() && wanted.bound == 0;
  const bool wants_zero = tests_zero && wanted.relation->holds_for == Comparison::kEqual;
  const auto found = std::ranges::find_if(changes->second, [&](const Change& change) {
    if (!MayBeSameEntry(keys, change.keys)) return false;
    if (change.value && wanted.relation)
      return StandsIn(*change.value, *wanted.relation, wanted.bound);
    if (change.is_never_null && wants_zero) return false;
    if (change.is_amount && tests_zero) return (change.ways & (wants_zero ? kFalls : kRises)) != 0;
    return (change.ways & wanted.ways) != 0;
  });
  return found == changes->second.end() ? nullptr : &*found;
}

const StepChanges::Change* StepChanges::FindInComparison(const Expression& test,
                                                         const KnownValues& parameters,
                                                         Comparison relation) {
  for (int side = 0; side < 2; ++side, relation = relation.Mirrored()) {
    const Expression& own = test.operands[side];
    Wanted wanted{WaysToReach(relation)};
    if (const std::optional<double> bound = KnownValueOf(test.operands[1 - side], parameters)) {
      wanted.relation = relation;
      wanted.bound = *bound;
      if (own.type.kind == Kind::kBool)
        wanted.ways = StandsIn(1, relation, *bound) ? kRises : kFalls;
    }
    if (const Change* found = Find(own, parameters, wanted)) return found;
  }
  return nullptr;
}

// For `a if c else b`, whose condition matters if it can turn to a branch that is wanted.
const StepChanges::Change* StepChanges::FindInBranches(std::span<const Expression> terms,
                                                       const KnownValues& parameters,
                                                       const Wanted& wanted) {
  unsigned turns = 0;
  for (const int branch : {1, 2}) {
    if (const Change* found = Find(terms[branch], parameters, wanted)) return found;
    if (!wanted.relation || MayStandIn(terms[branch], parameters, *wanted.relation, wanted.bound))
      turns |= branch == 1 ? kRises : kFalls;
  }
  return turns == 0 ? nullptr : Find(terms[0], parameters, {turns});
}

// A filter that lets more bindings through raises `any`, `sum` and `max`, and lowers the others.
const StepChanges::Change* StepChanges::FindInLoop(const Expression& term,
                                                   const KnownValues& parameters, unsigned ways) {
  const unsigned of_filters =
      term.op == Op::kAllOf || term.op == Op::kMinOf ? Reversed(ways) : ways;
  for (const Loop& loop : term.loops) {
    if (!loop.filter) continue;
    if (const Change* found = Find(*loop.filter, parameters, {of_filters})) return found;
  }
  return FindInAny(term.operands, parameters, ways);
}

}  // namespace htn
