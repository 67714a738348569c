// What a comparison says about its two sides, and which words pass a comparison with a constant.
#pragma once

#include <limits>
#include <optional>

#include "htn/domain.h"
#include "htn/value.h"

namespace htn {

// Maps floats' words to ints in the same order.
constexpr Word OrderedBits(Word word) {
  return word < 0 ? word ^ std::numeric_limits<Word>::max() : word;
}

// The set of ways in which the left side may relate to the right for a comparison to hold.
struct Comparison {
  static constexpr unsigned kLess = 1;
  static constexpr unsigned kEqual = 2;
  static constexpr unsigned kGreater = 4;

  static std::optional<Comparison> Of(Op op);  // Empty unless `op` compares.

  Comparison Negated() const { return {holds_for ^ (kLess | kEqual | kGreater)}; }
  Comparison Mirrored() const;  // With the two sides swapped.
  bool IsOrdering() const;      // It is neither `==` nor `!=`.
  bool Excludes(Comparison other) const { return (holds_for & other.holds_for) == 0; }
  friend bool operator==(Comparison, Comparison) = default;

  unsigned holds_for = kEqual;
};

// The words from `low` to `high`, or all the others.
struct Interval {
  static constexpr Word kLeast = std::numeric_limits<Word>::min();
  static constexpr Word kGreatest = std::numeric_limits<Word>::max();

  // The words that stand in `comparison` to `bound`, which is on the right. Empty if none does.
  static std::optional<Interval> Of(Comparison comparison, Word bound);

  // All other words, negated only where plain bounds cannot say it. Empty if there are none.
  std::optional<Interval> Complement() const;

  Word low = kLeast;
  Word high = kGreatest;
  bool negated = false;
};

}  // namespace htn
