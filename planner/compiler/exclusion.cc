#include "planner/compiler/exclusion.h"

#include <algorithm>
#include <span>

#include "planner/compiler/ranges.h"

namespace htn {
namespace {

constexpr std::size_t kMaxConditions = 16;  // Of each method, to bound the work.

// A condition as the ways in which two values may be ordered for it to hold. A bool that is not a
// comparison stands alone, and counts as "equal" when true.
struct Ordering {
  static constexpr unsigned kLess = 1;
  static constexpr unsigned kEqual = 2;
  static constexpr unsigned kGreater = 4;
  static constexpr unsigned kAny = 7;

  std::span<const Expression> values;
  unsigned holds_for = 0;
};

Ordering AsOrdering(const Expression& condition) {
  switch (condition.op) {
    case Op::kNot: {
      const Ordering inner = AsOrdering(condition.operands[0]);
      return {inner.values, inner.holds_for ^ Ordering::kAny};
    }
    case Op::kEqual:
      return {condition.operands, Ordering::kEqual};
    case Op::kNotEqual:
      return {condition.operands, Ordering::kLess | Ordering::kGreater};
    case Op::kLess:
      return {condition.operands, Ordering::kLess};
    case Op::kLessEqual:
      return {condition.operands, Ordering::kLess | Ordering::kEqual};
    case Op::kGreater:
      return {condition.operands, Ordering::kGreater};
    case Op::kGreaterEqual:
      return {condition.operands, Ordering::kGreater | Ordering::kEqual};
    default:
      return {{&condition, 1}, Ordering::kEqual};
  }
}

bool AreSame(std::span<const Expression> first, std::span<const Expression> second) {
  return std::equal(first.begin(), first.end(), second.begin(), second.end(),
                    [](const Expression& a, const Expression& b) {
                      return a.op == b.op && a.type == b.type && a.index == b.index &&
                             a.value == b.value && a.loops.empty() &&
                             AreSame(a.operands, b.operands);
                    });
}

bool Contradicts(const Expression& held, const Expression& condition,
                 const Environment& environment, const Unit& unit) {
  const Ordering first = AsOrdering(held);
  const Ordering second = AsOrdering(condition);
  if ((first.holds_for & second.holds_for) == 0 && AreSame(first.values, second.values)) {
    return true;
  }
  const std::optional<Range> held_range = AsRange(held, environment, unit);
  const std::optional<Range> range = AsRange(condition, environment, unit);
  if (!held_range || !range || held_range->variable != range->variable) return false;
  Known known;
  known.Assume(*held_range);
  return known.Decide(*range) == false;
}

std::span<const Expression> FirstConditions(const Choice& choice) {
  return {choice.when.data(), std::min(choice.when.size(), kMaxConditions)};
}

}  // namespace

bool AreOpposite(const Expression& first, const Expression& second) {
  const Ordering a = AsOrdering(first);
  const Ordering b = AsOrdering(second);
  return (a.holds_for ^ b.holds_for) == Ordering::kAny && AreSame(a.values, b.values);
}

bool Excludes(const Choice& first, const Choice& second, const Environment& environment,
              const Unit& unit) {
  if (unit.features.traced) return false;
  for (const Expression& condition : FirstConditions(second)) {
    for (const Expression& held : FirstConditions(first)) {
      if (Contradicts(held, condition, environment, unit)) return true;
    }
    if (unit.analysis.traits.Of(condition).may_fail) return false;
  }
  return false;
}

}  // namespace htn
