// Turns the subtasks that can be into decision tables.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "planner/compiler/decision_table.h"
#include "planner/compiler/unit.h"

namespace htn {

class Tabulator {
 public:
  // Consecutive subtasks, and their table.
  struct Run {
    std::size_t count;
    std::optional<DecisionTable> table;  // If there is none, `count` is 1.
  };

  explicit Tabulator(Unit& unit) : unit_(unit) {}

  // Splits the subtasks into runs. They grow from the back, so that a late precondition prunes as
  // many earlier choices as it can.
  std::vector<Run> Split(std::span<const Subtask> subtasks, const Environment& environment);

 private:
  const std::optional<DecisionTable>& OfSubtask(const Subtask& subtask,
                                                const Environment& environment);
  std::optional<DecisionTable> OfAction(const std::vector<Word>& call,
                                        const Environment& arguments);
  std::optional<DecisionTable> OfTask(const Task& task, const Environment& arguments);
  std::optional<DecisionTable> OfConditions(std::span<const Expression> conditions,
                                            const Environment& environment) const;

  Unit& unit_;
  std::map<std::vector<Word>, std::optional<DecisionTable>> tables_;  // By call.
};

}  // namespace htn
