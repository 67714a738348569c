#include "planner/check/expanded_size.h"

#include <optional>
#include <vector>

#include "planner/model/name_table.h"

namespace htn {
namespace {

constexpr std::int64_t kTermsPerDefinition = 4;  // An action, a task, a method or a tree's node.

class Counter {
 public:
  explicit Counter(const Domain& domain) : domain_(domain) {}

  template <typename... Parts>
  std::int64_t Sum(const Parts&... parts) const {
    return (Of(parts) + ...);
  }

 private:
  template <typename Item>
  std::int64_t Of(const std::vector<Item>& items) const {
    std::int64_t size = 0;
    for (const Item& item : items) size += Of(item);
    return size;
  }
  template <typename Item>
  std::int64_t Of(const std::optional<Item>& item) const {
    return item ? Of(*item) : 0;
  }

  std::int64_t Of(const Expression& term) const {
    const std::int64_t own =
        term.op == Op::kDerived ? domain_.names->expansions[term.index].size : 1;
    return own + Sum(term.operands, term.loops);
  }
  std::int64_t Of(const Loop& loop) const { return 1 + Of(loop.filter); }
  std::int64_t Of(const Hold& hold) const { return Sum(hold.entry, hold.loops); }
  std::int64_t Of(const Let& let) const { return Of(let.value); }
  std::int64_t Of(const Assignment& effect) const {
    return Sum(effect.target, effect.value, effect.loops);
  }
  std::int64_t Of(const Subtask& call) const { return 1 + Sum(call.arguments, call.loops); }
  std::int64_t Of(const Choice& choice) const {
    return std::ssize(choice.with) + Sum(choice.when, choice.lets, choice.score);
  }
  std::int64_t Of(const Action& action) const {
    return kTermsPerDefinition + Sum(action.when, action.lets, action.cost, action.chance,
                                     action.reward, action.effects, action.expects,
                                     action.holds_while, action.until, action.timeout,
                                     action.retry_after);
  }
  std::int64_t Of(const Method& method) const {
    std::int64_t size = kTermsPerDefinition + Sum(method.choice, method.rank, method.subtasks,
                                                  method.holds_while, method.stay, method.on_abort,
                                                  method.alongside, method.holds, method.cooldown);
    for (const Subtask& call : method.alongside) size += Of(domain_.actions[call.callee].when);
    return size;
  }
  std::int64_t Of(const TreeNode& node) const {
    return kTermsPerDefinition + Sum(node.children, node.choice, node.subtasks);
  }
  std::int64_t Of(const Task& task) const {
    return kTermsPerDefinition + Sum(task.methods, task.tree);
  }

  const Domain& domain_;
};

}  // namespace

std::int64_t ExpandedSize(const Domain& domain, const Script& script) {
  return Counter(domain).Sum(script.choice, script.subtasks, script.goal);
}

std::int64_t ExpandedSize(const Domain& domain, const std::vector<Expression>& conditions) {
  return Counter(domain).Sum(conditions);
}

std::int64_t ExpandedSize(const Domain& domain, const Action& action) {
  return Counter(domain).Sum(action);
}

std::int64_t ExpandedSize(const Domain& domain, const Method& method) {
  return Counter(domain).Sum(method);
}

std::int64_t ExpandedSize(const Domain& domain) {
  return Counter(domain).Sum(domain.actions, domain.tasks);
}

}  // namespace htn
