#include <vector>

#include "planner/base/text.h"
#include "planner/check/warnings.h"

namespace htn {
namespace {

// Marks every variable, derived value and callee that something mentions.
struct Mentions {
  std::vector<bool> variables;
  std::vector<bool> derived;
  std::vector<bool> callees;

  template <typename... Parts>
  void VisitAll(const Parts&... parts) {
    (Visit(parts), ...);
  }

  template <typename Part>
  void Visit(const std::vector<Part>& parts) {
    for (const Part& part : parts) Visit(part);
  }

  template <typename Part>
  void Visit(const std::optional<Part>& part) {
    if (part) Visit(*part);
  }

  void Visit(const Expression& expression) {
    if (expression.op == Op::kVariable) variables[expression.index] = true;
    if (expression.op == Op::kDerived) derived[expression.index] = true;
    VisitAll(expression.operands, expression.loops);
  }

  void Visit(const Subtask& subtask) {
    if (subtask.callee != kPause) callees[subtask.callee] = true;
    VisitAll(subtask.arguments, subtask.loops);
  }

  void Visit(const Loop& loop) { Visit(loop.filter); }
  void Visit(const Hold& hold) { VisitAll(hold.entry, hold.loops); }
  void Visit(const Let& let) { Visit(let.value); }
  void Visit(const Derived& definition) { Visit(definition.value); }
  void Visit(const Assignment& effect) { VisitAll(effect.target, effect.value, effect.loops); }
  void Visit(const Choice& choice) { VisitAll(choice.when, choice.lets, choice.score); }
  void Visit(const TreeNode& node) { VisitAll(node.children, node.choice, node.subtasks); }
  void Visit(const Task& task) { VisitAll(task.methods, task.tree); }

  void Visit(const Method& method) {
    VisitAll(method.choice, method.rank, method.subtasks, method.holds_while, method.stay,
             method.on_abort, method.alongside, method.holds, method.cooldown);
  }

  void Visit(const Action& action) {
    VisitAll(action.when, action.lets, action.cost, action.chance, action.reward, action.effects,
             action.expects, action.holds_while, action.until, action.timeout, action.retry_after);
  }
};

template <typename Declaration>
void WarnOfEach(const std::vector<Declaration>& declarations, const std::vector<bool>& used,
                std::string_view what, Reporter& reporter) {
  for (std::size_t i = 0; i < declarations.size(); ++i) {
    const Declaration& declaration = declarations[i];
    if (used[i] || declaration.location.file != 0) continue;
    reporter.Warn(declaration.location,
                  Cat("the ", what, " ", Cite(declaration.name), " is never used"));
  }
}

}  // namespace

void WarnOfUnused(const Domain& domain, Reporter& reporter) {
  if (domain.tasks.empty()) return;  // The file is itself a library.
  Mentions mentions{std::vector<bool>(domain.variables.size()),
                    std::vector<bool>(domain.derived.size()),
                    std::vector<bool>(domain.callee_count())};
  mentions.VisitAll(domain.derived, domain.actions, domain.tasks);
  WarnOfEach(domain.variables, mentions.variables,
             domain.hddl ? "predicate or function" : "variable", reporter);
  WarnOfEach(domain.derived, mentions.derived, "derived value", reporter);
  WarnOfEach(domain.actions, mentions.callees, "action", reporter);
}

}  // namespace htn
