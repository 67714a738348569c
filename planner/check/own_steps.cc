// What a method's own steps do to the conditions around it. Only tasks that no other task calls are
// looked at, as nothing outside such a task has tested anything for it.
#include <algorithm>
#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "planner/base/text.h"
#include "planner/check/step_changes.h"
#include "planner/check/warnings.h"
#include "planner/model/walk.h"

namespace htn {
namespace {

// In calls and terms visited. Past it, the rest of a huge domain gets none of these warnings.
constexpr std::int64_t kMostWork = 2'000'000;

std::vector<bool> CalledByOthers(const Domain& domain) {
  std::vector<bool> called(domain.callee_count());
  for (const Task& task : domain.tasks) {
    ForEachDo(task, [&](std::span<const Subtask> subtasks, const Method*) {
      for (const Subtask& call : subtasks) {
        if (call.callee != kPause && &domain.callee(call.callee) != &task)
          called[call.callee] = true;
      }
    });
  }
  return called;
}

class OwnSteps {
 public:
  OwnSteps(const Domain& domain, Reporter& reporter) : domain_(domain), reporter_(reporter) {}

  void AskAboutInterrupts(const Task& task) {
    if (task.order != Task::Order::kListed) return;
    StepChanges later(domain_, work_left_);
    for (auto position = std::ssize(task.methods) - 1; position >= 0; --position) {
      const Method& method = task.methods[position];
      if (const StepChanges::Change* change =
              method.interrupts ? nullptr : FindEnabling(method, later)) {
        reporter_.Warn(method.location,
                       Cat(Cite(change->action->name), " in the later method ",
                           Cite(change->method->name), " can make ", Cite(method.name),
                           " apply; say 'interrupts: true' if it should then take over, or "
                           "'interrupts: false' if not"));
      }
      if (&method == task.methods.data()) break;
      for (const Subtask& call : method.subtasks) later.Add(call, method);
    }
  }

  // An earlier method that reads a variable may be what keeps a later one from being chosen.
  void WarnOfUntestedWhiles(const Task& task) {
    Variables tested;
    for (const Method& method : task.methods) {
      const auto note = [&](const Expression& term) { AddVariables(term, tested); };
      ForEachExpression(method.choice, note);
      std::ranges::for_each(method.holds_while, note);
      if (task.order == Task::Order::kListed && !method.any_order) CheckWhiles(method, tested);
    }
  }

 private:
  using Variables = absl::flat_hash_set<int>;

  const Action* ActionOf(const Subtask& call) const {
    return domain_.is_action(call.callee) ? &domain_.actions[call.callee] : nullptr;
  }

  // A method applies by its own `when`, and by those of the actions that it starts with.
  const StepChanges::Change* FindEnabling(const Method& method, StepChanges& changes) const {
    const StepChanges::Change* found = nullptr;
    const auto look_at = [&](const std::vector<Expression>& when, const KnownValues& parameters) {
      for (auto item = when.begin(); item != when.end() && found == nullptr && work_left_ >= 0;)
        found = changes.FindEnabling(*item++, parameters);
    };
    look_at(method.choice.when, {});
    for (const Subtask& call : method.alongside)
      look_at(ActionOf(call)->when, KnownValuesOf(call.arguments, {}));
    const Action* const first = method.subtasks.empty() ? nullptr : ActionOf(method.subtasks[0]);
    if (first != nullptr && !first->optional)
      look_at(first->when, KnownValuesOf(method.subtasks[0].arguments, {}));
    return found;
  }

  void AddVariables(const Expression& term, Variables& variables) {
    if (--work_left_ < 0) return;
    if (term.op == Op::kVariable) variables.insert(term.index);
    if (term.op == Op::kDerived) AddVariables(domain_.derived[term.index].value, variables);
    ForEachChild(term, [&](const Expression& child) { AddVariables(child, variables); });
  }

  // It stops at a task or a `pause`, either of which may test anything.
  void CheckWhiles(const Method& method, Variables& tested) {
    StepChanges earlier(domain_, work_left_);
    const auto note = [&](const Expression& term) { AddVariables(term, tested); };
    for (const Subtask& call : method.alongside) {
      std::ranges::for_each(ActionOf(call)->when, note);
      earlier.Add(call, method);
    }
    ForEachExpression(method.subtasks, note);
    for (const Subtask& call : method.subtasks) {
      const Action* const action = ActionOf(call);
      if (action == nullptr || work_left_ < 0) return;
      std::ranges::for_each(action->when, note);
      if (&call != method.subtasks.data() && !action->optional && action->until.empty()) {
        if (const Expression* item = FindUntested(*action, call, tested, earlier)) {
          reporter_.Warn(
              call.location,
              Cat(Cite(action->name), " needs ", Cite(item->text), " for its 'while', but ",
                  Cite(method.name),
                  " does not test that and no step before it brings that about, so those "
                  "steps may repeat for ever; add it to the method's 'when'"));
        }
      }
      std::ranges::for_each(action->holds_while, note);
      std::ranges::for_each(action->until, note);
      earlier.Add(call, method);
    }
  }

  // No domain says what a step does to a sensed value.
  const Expression* FindUntested(const Action& action, const Subtask& call, const Variables& tested,
                                 StepChanges& earlier) {
    const auto may_be_known = [&](int variable) {
      return tested.contains(variable) || domain_.variables[variable].scope == Scope::kSensed;
    };
    const KnownValues arguments = KnownValuesOf(call.arguments, {});
    for (const Expression& item : action.holds_while) {
      Variables read;
      AddVariables(item, read);
      const bool is_untested = !read.empty() && std::ranges::none_of(read, may_be_known) &&
                               earlier.FindEnabling(item, arguments) == nullptr;
      if (work_left_ < 0) break;
      if (is_untested) return &item;
    }
    return nullptr;
  }

  const Domain& domain_;
  Reporter& reporter_;
  std::int64_t work_left_ = kMostWork;
};

}  // namespace

void WarnOfOwnSteps(const Domain& domain, Reporter& reporter) {
  const std::vector<bool> called = CalledByOthers(domain);
  OwnSteps own_steps(domain, reporter);
  for (int callee = static_cast<int>(domain.actions.size()); callee < domain.callee_count();
       ++callee) {
    if (called[callee]) continue;
    own_steps.AskAboutInterrupts(domain.task(callee));
    own_steps.WarnOfUntestedWhiles(domain.task(callee));
  }
}

}  // namespace htn
