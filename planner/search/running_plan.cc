#include "planner/search/running_plan.h"

#include <algorithm>

#include "planner/model/lists.h"

namespace htn {
namespace {

// Calls `use` with all of the plan's lists at once.
template <typename Plan, typename Use>
auto WithLists(Plan& plan, Use use) {
  return use(plan.steps, plan.waits, plan.tasks_left, plan.nodes, plan.words, plan.foreseen,
             plan.requested, plan.owed, plan.bars, plan.writes, plan.extras, plan.memories,
             plan.places);
}

}  // namespace

void RunningPlan::Index(const Domain& domain) {
  int next_step = 0;
  int next_task = 0;
  for (int i = 0; i < abort_steps; ++i) next_step += CallSize(domain, steps[next_step]);
  step_count = abort_steps;
  for (int i = 0; i < std::ssize(nodes); ++i) {
    Node& node = nodes[i];
    node.begin = step_count;
    node.after = i + 1;
    node.open = node.kind == Node::Kind::kTaskLeft;
    node.whole = node.parent >= 0 && nodes[node.parent].whole;
    if (node.kind == Node::Kind::kStep) {
      node.at = next_step;
      next_step += CallSize(domain, steps[next_step]);
      ++step_count;
    } else if (node.kind == Node::Kind::kTaskLeft) {
      node.at = next_task;
      next_task += CallSize(domain, tasks_left[next_task]);
    } else if (node.kind == Node::Kind::kDecision && !node.lost && node.edit != Node::Edit::kBody) {
      const Task& task = domain.task(words[node.at]);
      node.whole = node.whole || task.tree || task.methods[node.option].any_order;
    }
    node.end = step_count;
  }
  for (auto node = nodes.rbegin(); node != nodes.rend(); ++node) {
    if (node->parent < 0) continue;
    Node& parent = nodes[node->parent];
    parent.end = std::max(parent.end, node->end);
    parent.after = std::max(parent.after, node->after);
    parent.open = parent.open || node->open;
  }
}

void RunningPlan::Clear() {
  WithLists(*this, [](auto&... lists) { (lists.clear(), ...); });
  step_count = abort_steps = 0;
  some_finished = ordered_again = stalled = outdated = lacks_foresight = false;
}

void RunningPlan::Trim() {
  WithLists(*this, [](auto&... lists) {
    ((2 * lists.capacity() > 3 * lists.size() + 4 ? lists.shrink_to_fit() : void()), ...);
  });
}

std::int64_t RunningPlan::bytes() const {
  std::size_t items = 0;
  for (const Memory& memory : memories) items += memory.finished.capacity();
  return static_cast<std::int64_t>(items * sizeof(ShortWords)) +
         WithLists(*this, [](const auto&... lists) {
           return static_cast<std::int64_t>(((lists.capacity() * sizeof(lists.front())) + ...));
         });
}

}  // namespace htn
