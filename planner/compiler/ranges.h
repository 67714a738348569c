// Conditions of the form `low <= variable <= high`, which most conditions are, and what the
// compiler can conclude from them.
#pragma once

#include <limits>
#include <optional>
#include <vector>

#include "planner/compiler/unit.h"
#include "planner/machine/ops_arithmetic.h"

namespace htn {

// Bounds a plain variable's word. Floats that are not negative are in the order of their words.
struct Range {
  int variable = 0;
  Word low = std::numeric_limits<Word>::min();
  Word high = std::numeric_limits<Word>::max();
  bool negated = false;  // The word is outside the bounds.

  op::RangeTest AsTest(const Layout& layout) const;
  friend bool operator==(const Range&, const Range&) = default;
};

std::optional<Word> AsConstant(const Expression& expression, const Environment& environment,
                               const Unit& unit);

// Whether it reads a `state` or `world` variable of one word, without keys.
bool IsPlainVariable(const Expression& expression, const Unit& unit);

std::optional<Range> AsRange(const Expression& condition, const Environment& environment,
                             const Unit& unit);

// What is certain about the state at one point in the code.
class Known {
 public:
  Range Of(int variable) const;
  // Empty if it could go either way.
  std::optional<bool> Decide(const Range& range) const;

  // Returns false if the range cannot hold. Adds it to `undecided` unless it must.
  bool Sift(const Range& range, std::vector<Range>& undecided) const;

  void Assume(const Range& range);
  void Replace(const Range& range);
  void Forget(int variable);
  void ForgetWrites(const Reach& reach);

 private:
  std::vector<Range> ranges_;  // Never negated.
};

}  // namespace htn
