// Merges consecutive range tests, simple updates and constant steps into `op::Act` instructions,
// across the boundaries of actions, and drops those that what is known makes needless. The pending
// instruction is emitted as soon as anything else is.
#pragma once

#include <vector>

#include "planner/compiler/ranges.h"
#include "planner/compiler/unit.h"
#include "planner/program/ops_state.h"

namespace htn {

class Fuser {
 public:
  explicit Fuser(Unit& unit) : unit_(unit) {}

  // Backtracks unless the range holds.
  void Require(const Range& range, Known& known);
  // target = target * factor + term.
  void Update(const Expression& target, Word factor, Word term, Known& known);
  void AddToPlan(Word word);

 private:
  struct PendingUpdate {
    op::Update update;
    const Expression* overflow_site;  // Null if it cannot overflow.
  };

  void Open(bool fits);
  void Emit();

  Unit& unit_;
  std::vector<op::RangeTest> tests_;
  std::vector<PendingUpdate> updates_;
  std::vector<Word> words_;
};

}  // namespace htn
