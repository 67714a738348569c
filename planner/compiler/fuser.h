// Merges consecutive range tests, affine updates and constant steps into `op::Act` instructions,
// across the boundaries of actions, and drops those that what is known makes needless. The pending
// instruction is emitted as soon as anything else is.
#pragma once

#include <vector>

#include "planner/compiler/affine.h"
#include "planner/compiler/decision_table.h"
#include "planner/compiler/ranges.h"
#include "planner/compiler/unit.h"
#include "planner/machine/ops_state.h"

namespace htn {

class Fuser {
 public:
  explicit Fuser(Unit& unit) : unit_(unit) {}

  // Backtracks unless the range holds.
  void Require(const Range& range, Known& known);
  // An overflow is blamed on `target`, which is null if there can be none.
  void Update(int variable, Affine affine, const Expression* target, Known& known);
  void AddToPlan(Word word);

  // The state must be within the table's `valid` bounds.
  void Decide(const DecisionTable& table, Known& known);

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
