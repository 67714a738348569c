// All the ways to do some subtasks, worked out at compile time.
//
// Where subtasks only test ranges, make affine updates and add constant steps, each way through
// them is a row: bounds on the state before the first subtask, the net updates, and the steps. Rows
// are in the order that the search would reach them, so trying those whose bounds hold is the same
// search, with later preconditions hoisted to its start and the impossible ways gone.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "planner/compiler/affine.h"
#include "planner/compiler/ranges.h"

namespace htn {

struct DecisionTable {
  using Bounds = std::map<int, Range>;  // By variable, and never negated.

  struct Row {
    Bounds bounds;
    std::map<int, Affine> updates;
    std::vector<Word> words;
  };

  static DecisionTable Nothing() { return {{Row{}}}; }
  static DecisionTable Test(const Range& range);
  static DecisionTable Update(int variable, Affine affine);
  static DecisionTable Step(std::vector<Word> words) { return {{Row{.words = std::move(words)}}}; }

  // Both are empty if the result would be too large to be worth having.
  std::optional<DecisionTable> Then(const DecisionTable& next) const;
  std::optional<DecisionTable> Else(const DecisionTable& other) const;

  std::vector<int> Updated() const;  // The variables that any row updates, ascending.

  std::vector<Row> rows;
  // The table stands for the subtasks only within these bounds, where nothing can overflow, not
  // even on a way that later fails.
  Bounds valid;
};

}  // namespace htn
