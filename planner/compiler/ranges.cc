#include "planner/compiler/ranges.h"

#include <algorithm>
#include <utility>

#include "planner/model/comparison.h"

namespace htn {
namespace {

constexpr std::size_t kMaxKnown = 32;

std::optional<Range> RangeOf(int variable, const std::optional<Interval>& interval) {
  if (!interval) return std::nullopt;
  return Range{variable, interval->low, interval->high, interval->negated};
}

std::optional<Range> Negate(const Range& range) {
  return RangeOf(range.variable, Interval{range.low, range.high, range.negated}.Complement());
}

std::optional<Range> CompareWithConstant(Comparison comparison, const Expression& variable,
                                         Word bound) {
  if (comparison.IsOrdering() && variable.type.is_float() && bound < 0) return std::nullopt;
  return RangeOf(variable.index, Interval::Of(comparison, bound));
}

}  // namespace

op::RangeTest Range::AsTest(const Layout& layout) const {
  const Slot slot = layout.variables[variable].slot;
  const auto first = static_cast<std::uint64_t>(low);
  const auto last = static_cast<std::uint64_t>(high);
  return negated ? op::RangeTest{slot, last + 1, first - last - 2}
                 : op::RangeTest{slot, first, last - first};
}

std::optional<Word> AsConstant(const Expression& expression, const Environment& environment,
                               const Unit& unit) {
  if (expression.op == Op::kConstant) return expression.value;
  if (expression.op == Op::kLocal) {
    return unit.assembler.ValueOf(environment.locals[expression.index].operand);
  }
  if (expression.op != Op::kToFloat) return std::nullopt;
  const std::optional<Word> whole = AsConstant(expression.operands[0], environment, unit);
  return whole ? std::optional(FromFloat(static_cast<double>(*whole))) : std::nullopt;
}

bool IsPlainVariable(const Expression& expression, const Unit& unit) {
  return expression.op == Op::kVariable && expression.type.width() == 1 &&
         unit.layout.variables[expression.index].form == Storage::Form::kScalar;
}

std::optional<Range> AsRange(const Expression& condition, const Environment& environment,
                             const Unit& unit) {
  if (!unit.merges()) return std::nullopt;
  if (IsPlainVariable(condition, unit)) return Range{condition.index, 1, Interval::kGreatest};
  if (condition.op == Op::kNot) {
    const std::optional<Range> range = AsRange(condition.operands[0], environment, unit);
    return range ? Negate(*range) : std::nullopt;
  }
  const std::optional<Comparison> comparison = Comparison::Of(condition.op);
  if (!comparison) return std::nullopt;
  for (const int side : {0, 1}) {
    const Expression& variable = condition.operands[side];
    const std::optional<Word> bound = AsConstant(condition.operands[1 - side], environment, unit);
    if (bound && IsPlainVariable(variable, unit)) {
      return CompareWithConstant(side == 0 ? *comparison : comparison->Mirrored(), variable,
                                 *bound);
    }
  }
  return std::nullopt;
}

Range Known::Of(int variable) const {
  const auto found = std::find_if(ranges_.begin(), ranges_.end(),
                                  [&](const Range& range) { return range.variable == variable; });
  return found == ranges_.end() ? Range{variable} : *found;
}

std::optional<bool> Known::Decide(const Range& range) const {
  const Range known = Of(range.variable);
  if (known.low >= range.low && known.high <= range.high) return !range.negated;
  if (known.high < range.low || known.low > range.high) return range.negated;
  return std::nullopt;
}

bool Known::Sift(const Range& range, std::vector<Range>& undecided) const {
  const std::optional<bool> decided = Decide(range);
  if (decided != true) undecided.push_back(range);
  return decided != false;
}

void Known::Assume(const Range& range) {
  // A range that cannot hold guards code that never runs.
  if (range.negated || Decide(range).has_value()) return;
  const Range known = Of(range.variable);
  Replace({range.variable, std::max(known.low, range.low), std::min(known.high, range.high)});
}

void Known::Replace(const Range& range) {
  Forget(range.variable);
  if (ranges_.size() == kMaxKnown) ranges_.erase(ranges_.begin());
  ranges_.push_back(range);
}

void Known::Forget(int variable) {
  std::erase_if(ranges_, [&](const Range& range) { return range.variable == variable; });
}

void Known::ForgetWrites(const Reach& reach) {
  std::erase_if(ranges_, [&](const Range& range) { return reach.MayWrite(range.variable); });
}

}  // namespace htn
