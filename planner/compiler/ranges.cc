#include "planner/compiler/ranges.h"

#include <algorithm>
#include <utility>

namespace htn {
namespace {

constexpr Word kLeast = std::numeric_limits<Word>::min();
constexpr Word kGreatest = std::numeric_limits<Word>::max();
constexpr std::size_t kMaxKnown = 32;

std::optional<Range> Negate(Range range) {
  if (range.negated || (range.low != kLeast && range.high != kGreatest)) {
    range.negated = !range.negated;
    return range;
  }
  if (range.low != kLeast) return Range{range.variable, kLeast, range.low - 1};
  if (range.high != kGreatest) return Range{range.variable, range.high + 1, kGreatest};
  return std::nullopt;
}

std::optional<Range> CompareWithConstant(Op op, const Expression& variable, Word bound) {
  const int index = variable.index;
  if (op == Op::kEqual) return Range{index, bound, bound};
  if (op == Op::kNotEqual) return Negate({index, bound, bound});
  if (variable.type.is_float() && bound < 0) return std::nullopt;
  if (op == Op::kLessEqual) return Range{index, kLeast, bound};
  if (op == Op::kGreaterEqual) return Range{index, bound, kGreatest};
  return Negate(op == Op::kLess ? Range{index, bound, kGreatest} : Range{index, kLeast, bound});
}

Op Mirror(Op op) {
  if (op == Op::kLess) return Op::kGreater;
  if (op == Op::kGreater) return Op::kLess;
  if (op == Op::kLessEqual) return Op::kGreaterEqual;
  return op == Op::kGreaterEqual ? Op::kLessEqual : op;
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
  if (IsPlainVariable(condition, unit)) return Range{condition.index, 1, kGreatest};
  if (condition.op == Op::kNot) {
    const std::optional<Range> range = AsRange(condition.operands[0], environment, unit);
    return range ? Negate(*range) : std::nullopt;
  }
  if (condition.op < Op::kEqual || condition.op > Op::kGreaterEqual) return std::nullopt;
  for (const int side : {0, 1}) {
    const Expression& variable = condition.operands[side];
    const std::optional<Word> bound = AsConstant(condition.operands[1 - side], environment, unit);
    if (bound && IsPlainVariable(variable, unit)) {
      return CompareWithConstant(side == 0 ? condition.op : Mirror(condition.op), variable, *bound);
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
