#include "planner/compiler/root_task.h"

namespace htn {

std::shared_ptr<const Domain> WithRootTask(const Domain& domain, const Script& script) {
  const auto copy = std::make_shared<Domain>(domain);
  const auto add = [&](const char* name, Method method) {
    Task& task = copy->tasks.emplace_back();
    task.name = name;
    task.locals = script.locals;
    task.methods.push_back(std::move(method));
  };
  Method network{.name = "network", .choice = script.choice, .subtasks = script.subtasks};
  network.subtasks.push_back({.callee = domain.callee_count() + 1});
  add(":htn", std::move(network));
  add(":goal", {.name = "reached", .choice = {.when = script.goal}});
  return copy;
}

}  // namespace htn
