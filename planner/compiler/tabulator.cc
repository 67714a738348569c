#include "planner/compiler/tabulator.h"

#include <algorithm>
#include <utility>

#include "planner/model/walk.h"

namespace htn {
namespace {

std::optional<DecisionTable> Then(const std::optional<DecisionTable>& first,
                                  const std::optional<DecisionTable>& second) {
  return first && second ? first->Then(*second) : std::nullopt;
}

}  // namespace

std::vector<Tabulator::Run> Tabulator::Split(std::span<const Subtask> subtasks,
                                             const Environment& environment) {
  std::vector<Run> runs;
  // Actions alone make no choice, and are merged just as well without a table.
  const bool chooses =
      unit_.merges() && std::any_of(subtasks.begin(), subtasks.end(), [&](const Subtask& subtask) {
        return !unit_.domain.is_action(subtask.callee) && OfSubtask(subtask, environment);
      });
  if (!chooses) return std::vector<Run>(subtasks.size(), {1, std::nullopt});
  for (auto subtask = subtasks.rbegin(); subtask != subtasks.rend(); ++subtask) {
    const std::optional<DecisionTable>& table = OfSubtask(*subtask, environment);
    std::optional<DecisionTable> longer =
        runs.empty() ? std::nullopt : Then(table, runs.back().table);
    if (longer) {
      runs.back() = {runs.back().count + 1, std::move(longer)};
    } else {
      runs.push_back({1, table});
    }
  }
  std::reverse(runs.begin(), runs.end());
  for (Run& run : runs) {
    if (run.count == 1 && unit_.domain.is_action(subtasks.front().callee)) run.table.reset();
    subtasks = subtasks.subspan(run.count);
  }
  return runs;
}

const std::optional<DecisionTable>& Tabulator::OfSubtask(const Subtask& subtask,
                                                         const Environment& environment) {
  std::vector<Word> call = {subtask.callee};
  for (const Expression& argument : subtask.arguments) {
    const std::optional<Word> constant = AsConstant(argument, environment, unit_);
    if (constant && argument.type.kind != Kind::kObject) call.push_back(*constant);
  }
  // Only small callees are inlined, which also bounds the depth of this recursion.
  if (call.size() <= subtask.arguments.size() || !subtask.loops.empty() ||
      !unit_.analysis.callees[subtask.callee].inlined) {
    return tables_[{}];
  }
  const auto [known, is_new] = tables_.try_emplace(call);
  if (!is_new) return known->second;

  Environment arguments(unit_.domain.callee(subtask.callee));
  for (std::size_t i = 1; i < call.size(); ++i) {
    arguments.locals[i - 1] = {unit_.assembler.Constant(call[i])};
  }
  return known->second = unit_.domain.is_action(subtask.callee)
                             ? OfAction(call, arguments)
                             : OfTask(unit_.domain.task(subtask.callee), arguments);
}

std::optional<DecisionTable> Tabulator::OfAction(const std::vector<Word>& call,
                                                 const Environment& arguments) {
  const Action& action = unit_.domain.actions[call.front()];
  if (!action.lets.empty() || action.optional) return std::nullopt;
  for (const auto* amount : {&action.cost, &action.chance, &action.reward}) {
    if (*amount && (*amount)->op != Op::kConstant) return std::nullopt;
  }
  std::optional<DecisionTable> table = OfConditions(action.when, arguments);
  ForEachAssignment(action, [&](const Assignment& assignment) {
    const std::optional<Affine> affine = AsAffine(assignment, arguments, unit_);
    table = affine ? Then(table, DecisionTable::Update(assignment.target.index, *affine))
                   : std::nullopt;
  });
  return Then(table, DecisionTable::Step(call));
}

std::optional<DecisionTable> Tabulator::OfTask(const Task& task, const Environment& arguments) {
  if (task.order != Task::Order::kListed) return std::nullopt;
  std::optional<DecisionTable> table = DecisionTable{};
  for (const Method& method : task.methods) {
    if (!method.choice.with.empty() || !method.choice.lets.empty() || method.any_order ||
        !method.alongside.empty() || !method.holds.empty())
      return {};
    std::optional<DecisionTable> ways = OfConditions(method.choice.when, arguments);
    for (const Subtask& subtask : method.subtasks) {
      if (ways) ways = Then(ways, OfSubtask(subtask, arguments));
    }
    if (!ways || !(table = table->Else(*ways))) return std::nullopt;
  }
  return table;
}

std::optional<DecisionTable> Tabulator::OfConditions(std::span<const Expression> conditions,
                                                     const Environment& environment) const {
  std::optional<DecisionTable> table = DecisionTable::Nothing();
  for (const Expression& condition : conditions) {
    const std::optional<Range> range = AsRange(condition, environment, unit_);
    if (!range) return std::nullopt;
    table = Then(table, DecisionTable::Test(*range));
  }
  return table;
}

}  // namespace htn
