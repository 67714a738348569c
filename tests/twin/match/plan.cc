#include "tests/twin/match/plan.h"

#include <algorithm>

namespace htn::twin {
namespace {

using Status = PlanNode::Status;

constexpr int kReach = 64;  // How far past the first unfinished step a team may work.

// A call without steps is finished once the step after it is.
Phase OwnPhase(const Plan& plan, const PlanNode& node) {
  bool all = !node.open && (node.begin < node.end || node.begun || plan.HasSucceeded(node.begin));
  bool some = node.begun;
  for (int position = node.begin; position < node.end; ++position) {
    all = all && plan.step(position).succeeded();
    some = some || plan.step(position).status != Status::kWaiting;
  }
  return all ? Phase::kFinished : some ? Phase::kBegun : Phase::kAhead;
}

}  // namespace

void Plan::Index() {
  steps.clear();
  for (int i = 0; i < std::ssize(nodes); ++i) {
    PlanNode& node = nodes[i];
    node.parent = i - 1;
    while (node.parent >= 0 && nodes[node.parent].depth >= node.depth) {
      node.parent = nodes[node.parent].parent;
    }
    node.begin = step_count();
    node.open = false;
    if (node.is_step()) steps.push_back(i);
    for (int above = i; above >= 0; above = nodes[above].parent) {
      nodes[above].after = i + 1;
      nodes[above].end = step_count();
      nodes[above].open |= node.kind == Branch::Kind::kLeft;
    }
  }
}

int Plan::finished() const {
  int count = 0;
  while (HasSucceeded(count)) ++count;
  return count;
}

bool Plan::has_ended() const {
  return std::ranges::any_of(nodes,
                             [](const PlanNode& node) { return node.status >= Status::kFailed; });
}

bool Plan::IsReady(int position) const {
  return step(position).status == Status::kWaiting && position <= finished() + kReach &&
         std::ranges::all_of(step(position).waits, [&](int other) { return HasSucceeded(other); });
}

bool Plan::IsComplete() const {
  return finished() == step_count() && !stalled && TasksLeft().empty() && owed.empty();
}

std::vector<Call> Plan::StepsLeft() const {
  std::vector<Call> calls;
  for (const PlanNode& node : nodes) {
    if (node.is_step() && !node.succeeded()) calls.push_back(node.call);
  }
  return calls;
}

std::vector<Call> Plan::TasksLeft() const {
  std::vector<Call> calls;
  for (const PlanNode& node : nodes) {
    if (node.kind == Branch::Kind::kLeft) calls.push_back(node.call);
  }
  return calls;
}

std::vector<Phase> Plan::Phases() const {
  std::vector<Phase> phases;
  for (const PlanNode& node : nodes) {
    const bool is_over = node.parent >= 0 && phases[node.parent] == Phase::kFinished;
    const Phase phase = is_over ? Phase::kFinished : OwnPhase(*this, node);
    phases.push_back(phase != Phase::kFinished && node.lap_is_over ? Phase::kLapIsOver : phase);
  }
  for (int i = 0; i < std::ssize(nodes); ++i) {
    const int next = NextLap(i);
    if (phases[i] != Phase::kFinished && next >= 0 &&
        OwnPhase(*this, nodes[next]) != Phase::kAhead) {
      phases[i] = Phase::kLapIsOver;
    }
  }
  return phases;
}

std::vector<Entry> Plan::Holds() const {
  std::vector<Entry> entries;
  if (std::ranges::all_of(nodes, [](const PlanNode& node) { return node.holds.empty(); }))
    return {};
  const std::vector<Phase> phases = Phases();
  for (int i = 0; i < std::ssize(nodes); ++i) {
    if (phases[i] > Phase::kBegun || (finished() == step_count() && !nodes[i].open)) continue;
    entries.insert(entries.end(), nodes[i].holds.begin(), nodes[i].holds.end());
  }
  return entries;
}

std::vector<Call> Plan::Alongside() const {
  std::vector<Call> calls;
  const std::vector<Phase> phases = Phases();
  for (int i = 0; i < std::ssize(nodes); ++i) {
    if (phases[i] != Phase::kBegun) continue;
    calls.insert(calls.end(), nodes[i].alongside.begin(), nodes[i].alongside.end());
  }
  return calls;
}

int Plan::NextLap(int node) const {
  if (!nodes[node].before_pause) return -1;
  const int after = nodes[node].after;
  for (int inner = node + 1; inner < after; ++inner) {
    const PlanNode& again = nodes[inner];
    if (!again.is_decision() || again.before_pause || again.after != after) continue;
    for (int outer = node; outer >= 0 && nodes[outer].after == after; outer = nodes[outer].parent) {
      if (nodes[outer].before_pause && nodes[outer].call.callee == again.call.callee) return inner;
    }
  }
  return -1;
}

Situation Forecast::After(int steps, bool reported) const {
  Situation then = situation;
  then.seed = then.next_seed;
  for (int position = 0; position < plan.step_count() && position <= steps; ++position) {
    for (const Write& write : plan.step(position).writes) {
      if (position < steps || (reported && write.expected))
        then.state.Set(write.entry, write.after);
    }
  }
  return then;
}

}  // namespace htn::twin
