#include "planner/compiler/effort.h"

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "planner/model/walk.h"

namespace htn {
namespace {

constexpr double kCostly = 1000;  // In search steps. Larger guesses are all alike.
constexpr double kObjectsPerType = 200;

struct Effort {
  double steps = 0;  // To try everything.
  double ways = 1;   // To succeed.
};

class Guesser {
 public:
  explicit Guesser(const Domain& domain)
      : domain_(domain), derived_(domain.derived.size()), callees_(domain.callee_count()) {}

  double Guess(int callee, bool is_recursive) {
    Effort& effort = callees_[callee];
    if (is_recursive) {
      effort.steps = kCostly;
    } else if (domain_.is_action(callee)) {
      const Action& action = domain_.actions[callee];
      ForEachExpression(action,
                        [&](const Expression& part) { effort.steps += Steps(part, action); });
    } else {
      const Task& task = domain_.task(callee);
      effort.ways = 0;
      for (const Method& method : task.methods) Add(method.choice, method.subtasks, task, effort);
      if (task.tree) {
        ForEachNode(*task.tree,
                    [&](const TreeNode& node) { Add(node.choice, node.subtasks, task, effort); });
        effort.ways = 1;
      }
    }
    effort = {std::min(effort.steps, kCostly), std::min(effort.ways, kCostly)};
    return effort.steps;
  }

 private:
  double Count(std::optional<int> local, const Definition& owner) const {
    if (!local) return 1;
    const Type type = owner.locals[*local].type;
    return type.kind == Kind::kEnum ? static_cast<double>(domain_.enums[type.index].members.size())
                                    : kObjectsPerType;
  }

  double Repeats(std::span<const Loop> loops, const Definition& owner) const {
    double repeats = 1;
    for (const Loop& loop : loops) repeats *= Count(loop.local, owner);
    return repeats;
  }

  double Steps(const Expression& expression, const Definition& owner) {
    double steps = 1;
    ForEachChild(expression, [&](const Expression& child) { steps += Steps(child, owner); });
    if (expression.op == Op::kDerived) {
      const Derived& derived = domain_.derived[expression.index];
      if (derived_[expression.index] == 0)
        derived_[expression.index] = Steps(derived.value, derived);
      steps += derived_[expression.index];
    }
    return std::min(steps * Repeats(expression.loops, owner), kCostly);
  }

  void Add(const Choice& choice, std::span<const Subtask> subtasks, const Task& task,
           Effort& total) {
    Effort own;
    ForEachExpression(choice, [&](const Expression& part) { own.steps += Steps(part, task); });
    for (const Subtask& subtask : subtasks) {
      if (subtask.callee == kPause) continue;
      const Effort inner = callees_[subtask.callee];
      own.steps += own.ways * (1 + inner.steps) * Repeats(subtask.loops, task);
      own.ways = std::min(own.ways * inner.ways, kCostly);
    }
    double bindings = 1;
    for (const int local : choice.with) bindings *= Count(local, task);
    total.steps += bindings * own.steps;
    total.ways += bindings * own.ways;
  }

  const Domain& domain_;
  std::vector<double> derived_;
  std::vector<Effort> callees_;
};

}  // namespace

void FindCostly(const Domain& domain, const Components& components, Analysis& analysis) {
  Guesser guesser(domain);
  for (const std::vector<int>& component : components.members) {
    for (const int callee : component) {
      CalleeFacts& facts = analysis.callees[callee];
      facts.costly = guesser.Guess(callee, facts.recursive) >= kCostly &&
                     !domain.is_action(callee) && !facts.reach.needs_agenda;
    }
  }
}

}  // namespace htn
