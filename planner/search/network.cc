#include "planner/search/network.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "planner/base/input_limits.h"

namespace htn {
namespace {

void CountUses(const Expression& expression, std::vector<int>& uses, int weight) {
  if (expression.op == Op::kLocal) uses[expression.index] += weight;
  for (const Expression& operand : expression.operands) CountUses(operand, uses, weight);
}

// Returns a call of the new task.
Subtask AddTask(Domain& domain, const char* name, std::vector<Local> locals, Method method) {
  Task task;
  task.name = method.name = name;
  task.locals = std::move(locals);
  task.methods.push_back(std::move(method));
  domain.tasks.push_back(std::move(task));
  return {.callee = domain.callee_count() - 1};
}

// If only this call uses its variables, a task of its own chooses them, when it is reached.
Subtask WithOwnChoice(Domain& domain, const Script& script, Subtask call, std::vector<int>& uses) {
  const auto is_shared = [&](const Expression& argument) {
    return argument.op == Op::kLocal && uses[argument.index] > 1;
  };
  if (std::any_of(call.arguments.begin(), call.arguments.end(), is_shared)) return call;
  Method method;
  std::vector<Local> locals;
  for (Expression& argument : call.arguments) {
    if (argument.op != Op::kLocal) continue;
    uses[argument.index] = -1;
    locals.push_back(script.locals[argument.index]);
    argument.index = static_cast<int>(locals.size()) - 1;
    method.choice.with.push_back(argument.index);
  }
  if (locals.empty()) return call;
  method.subtasks = {std::move(call)};
  return AddTask(domain, ":parameters", std::move(locals), std::move(method));
}

}  // namespace

absl::StatusOr<std::shared_ptr<const Domain>> WithNetwork(const Domain& domain,
                                                          const Script& script) {
  auto copy = std::make_shared<Domain>(domain);
  std::vector<int> uses(script.locals.size());
  for (const Expression& condition : script.choice.when) CountUses(condition, uses, 2);
  for (const Subtask& call : script.subtasks) {
    for (const Expression& argument : call.arguments) CountUses(argument, uses, 1);
  }

  Method network{.choice = script.choice};
  for (const Subtask& call : script.subtasks) {
    network.subtasks.push_back(WithOwnChoice(*copy, script, call, uses));
  }
  std::erase_if(network.choice.with, [&](int local) { return uses[local] < 0; });
  if (network.choice.with.size() > kMaxLoops) {
    return absl::InvalidArgumentError(
        absl::StrCat("the tasks of the initial network share more than ", kMaxLoops,
                     " parameters, which only the objective `any` can plan"));
  }
  network.subtasks.push_back(
      AddTask(*copy, ":goal", script.locals, {.choice = {.when = script.goal}}));
  AddTask(*copy, ":htn", script.locals, std::move(network));
  return copy;
}

}  // namespace htn
