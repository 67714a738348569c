#include "planner/model/comparison.h"

namespace htn {

std::optional<Comparison> Comparison::Of(Op op) {
  switch (op) {
    case Op::kEqual:
      return Comparison{kEqual};
    case Op::kNotEqual:
      return Comparison{kLess | kGreater};
    case Op::kLess:
      return Comparison{kLess};
    case Op::kLessEqual:
      return Comparison{kLess | kEqual};
    case Op::kGreater:
      return Comparison{kGreater};
    case Op::kGreaterEqual:
      return Comparison{kGreater | kEqual};
    default:
      return std::nullopt;
  }
}

Comparison Comparison::Mirrored() const {
  return IsOrdering() ? Comparison{holds_for ^ (kLess | kGreater)} : *this;
}

bool Comparison::IsOrdering() const {
  return ((holds_for & kLess) == 0) != ((holds_for & kGreater) == 0);
}

std::optional<Interval> Interval::Of(Comparison comparison, Word bound) {
  if ((comparison.holds_for & Comparison::kEqual) == 0) {
    return Of(comparison.Negated(), bound)->Complement();
  }
  return Interval{(comparison.holds_for & Comparison::kLess) != 0 ? kLeast : bound,
                  (comparison.holds_for & Comparison::kGreater) != 0 ? kGreatest : bound};
}

std::optional<Interval> Interval::Complement() const {
  if (negated || (low != kLeast && high != kGreatest)) return Interval{low, high, !negated};
  if (low != kLeast) return Interval{kLeast, low - 1};
  if (high != kGreatest) return Interval{high + 1, kGreatest};
  return std::nullopt;
}

}  // namespace htn
