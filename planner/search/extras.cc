#include "planner/search/extras.h"

namespace htn {

void ForEachHold(const RunningPlan& plan, Progress progress, absl::FunctionRef<void(Words)> visit) {
  for (const RunningPlan::Extra& extra : plan.extras) {
    if (extra.kind != ExtraKind::kHold) continue;
    const bool has_steps_left = progress.finished < plan.step_count || plan.nodes[extra.node].open;
    if (has_steps_left && !HasEnded(StateOf(plan, progress, extra.node))) visit(extra.words);
  }
}

void ForEachAlongside(const RunningPlan& plan, Progress progress,
                      absl::FunctionRef<void(Words)> visit) {
  for (const RunningPlan::Extra& extra : plan.extras) {
    if (extra.kind == ExtraKind::kAlongside &&
        StateOf(plan, progress, extra.node) == NodeState::kBegun) {
      visit(extra.words);
    }
  }
}

bool IsUninterruptible(const Domain& domain, const RunningPlan& plan, Progress progress) {
  Words steps = plan.steps;
  for (int step = 0; step < progress.past_started(); ++step) {
    const Word action = TakeCall(domain, steps).front();
    if (progress.IsUnderWay(step) && action != kPause && !domain.actions[action].interruptible)
      return true;
  }
  for (int i = 0; i < std::ssize(plan.nodes); ++i) {
    const Method* const method = MethodOf(domain, plan, plan.nodes[i]);
    if (method != nullptr && !method->interruptible &&
        StateOf(plan, progress, i) == NodeState::kBegun)
      return true;
  }
  return false;
}

void ListExtras(const RunningPlan& plan, std::vector<Word>& alongside, std::vector<Word>& holds) {
  alongside.clear();
  holds.clear();
  for (const RunningPlan::Extra& extra : plan.extras) {
    const RunningPlan::Node& node = plan.nodes[extra.node];
    if (node.lap_is_over || plan.step_count == 0) continue;
    if (extra.kind == ExtraKind::kHold) {
      // A method without steps ends with the step after it.
      holds.push_back(node.open ? -1
                                : std::min(std::max(node.end, node.begin + 1), plan.step_count));
      Append(holds, extra.words);
    } else if (extra.kind == ExtraKind::kAlongside && node.begin < node.end) {
      alongside.insert(alongside.end(), {node.begin, node.open ? -1 : node.end});
      Append(alongside, extra.words);
    }
  }
}

}  // namespace htn
