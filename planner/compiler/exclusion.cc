#include "planner/compiler/exclusion.h"

#include <algorithm>
#include <span>

#include "planner/compiler/ranges.h"
#include "planner/model/comparison.h"
#include "planner/model/walk.h"

namespace htn {
namespace {

constexpr std::size_t kMaxConditions = 16;  // Of each method, to bound the work.

// A condition as a comparison of values. A bool that is not a comparison stands alone, and counts
// as "equal" when true.
struct Ordering {
  std::span<const Expression> values;
  Comparison comparison;
};

Ordering AsOrdering(const Expression& condition) {
  if (condition.op == Op::kNot) {
    const Ordering inner = AsOrdering(condition.operands[0]);
    return {inner.values, inner.comparison.Negated()};
  }
  if (const auto comparison = Comparison::Of(condition.op))
    return {condition.operands, *comparison};
  return {{&condition, 1}, {Comparison::kEqual}};
}

bool Contradicts(const Expression& held, const Expression& condition,
                 const Environment& environment, const Unit& unit) {
  const Ordering first = AsOrdering(held);
  const Ordering second = AsOrdering(condition);
  if (first.comparison.Excludes(second.comparison) && AreSame(first.values, second.values)) {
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
  return a.comparison == b.comparison.Negated() && AreSame(a.values, b.values);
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
