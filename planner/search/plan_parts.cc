#include "planner/search/plan_parts.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "absl/numeric/int128.h"
#include "planner/model/walk.h"

namespace htn {
namespace {

using PlanNode = RunningPlan::Node;

// `current + (to - from)`, held within what the type allows.
Word Shift(Type type, Word current, Word from, Word to) {
  if (current == from) return to;
  if (type.kind == Kind::kInt) {
    using Limits = std::numeric_limits<Word>;
    const absl::int128 sum = absl::int128{current} + to - from;
    return static_cast<Word>(std::clamp<absl::int128>(sum, Limits::min(), Limits::max()));
  }
  const double sum = ToFloat(current) + (ToFloat(to) - ToFloat(from));
  if (!std::isfinite(sum)) return current;
  return FromFloat(type.kind == Kind::kProbability ? std::clamp(sum, 0.0, 1.0) : sum);
}

NodeState OwnState(const PlanNode& node, Progress progress) {
  if (node.begin == node.end) {
    if (node.open) return node.begun ? NodeState::kBegun : NodeState::kAhead;
    return node.begun || progress.Has(node.begin) ? NodeState::kFinished : NodeState::kAhead;
  }
  bool all = !node.open && node.end <= progress.past_started();
  bool some = node.begun || node.begin < progress.finished;
  const int last = std::min(node.end, progress.past_started());
  for (int step = std::max(node.begin, progress.finished); step < last; ++step) {
    all = all && progress.Has(step);
    some = some || progress.HasStarted(step);
  }
  return all ? NodeState::kFinished : some ? NodeState::kBegun : NodeState::kAhead;
}

// Unless its parent is finished.
NodeState StateWithLaps(const RunningPlan& plan, const PlanNode& node, Progress progress) {
  const NodeState state = OwnState(node, progress);
  if (state == NodeState::kFinished) return state;
  const bool lap_is_over =
      node.lap_is_over ||
      (node.next_lap >= 0 && OwnState(plan.nodes[node.next_lap], progress) != NodeState::kAhead);
  return lap_is_over ? NodeState::kLapIsOver : state;
}

}  // namespace

bool IsWithin(Progress progress, const RunningPlan& plan) {
  return progress.finished >= 0 && progress.finished <= plan.step_count &&
         progress.past_started() <= plan.step_count &&
         (progress.next == Progress::Next::kWaiting || progress.finished < plan.step_count);
}

bool IsComplete(const RunningPlan& plan, Progress progress) {
  return progress.finished == plan.step_count && !plan.stalled && plan.tasks_left.empty() &&
         plan.owed.empty();
}

void FindNodeStates(const RunningPlan& plan, Progress progress, std::vector<NodeState>& states) {
  states.resize(plan.nodes.size());
  for (std::size_t i = 0; i < plan.nodes.size(); ++i) {
    const PlanNode& node = plan.nodes[i];
    const bool parent_is_finished = node.parent >= 0 && states[node.parent] == NodeState::kFinished;
    states[i] = parent_is_finished ? NodeState::kFinished : StateWithLaps(plan, node, progress);
  }
}

// Only a call without steps can be finished by its parent.
NodeState StateOf(const RunningPlan& plan, Progress progress, int node) {
  for (const PlanNode* inner = &plan.nodes[node];
       inner->begin == inner->end && inner->parent >= 0;) {
    inner = &plan.nodes[inner->parent];
    if (OwnState(*inner, progress) == NodeState::kFinished) return NodeState::kFinished;
  }
  return StateWithLaps(plan, plan.nodes[node], progress);
}

const Method* MethodOf(const Domain& domain, const RunningPlan& plan, const PlanNode& node) {
  if (!HasChoice(node)) return nullptr;
  const Task& task = domain.task(plan.words[node.at]);
  return task.tree ? nullptr : &task.methods[node.option];
}

Words CallOf(const Domain& domain, const RunningPlan& plan, const PlanNode& node) {
  static constexpr Word kPauseCall = kPause;
  if (node.kind == PlanNode::Kind::kPaused) return {&kPauseCall, 1};
  const std::vector<Word>& list = node.kind == PlanNode::Kind::kStep       ? plan.steps
                                  : node.kind == PlanNode::Kind::kTaskLeft ? plan.tasks_left
                                                                           : plan.words;
  return Words(list).subspan(node.at, CallSize(domain, list[node.at]));
}

Words VariablesOf(const Domain& domain, const RunningPlan& plan, const PlanNode& decision) {
  const int first = decision.at + CallSize(domain, plan.words[decision.at]);
  return Words(plan.words).subspan(first, decision.aborts - first);
}

const Choice* FindChoice(const Task& task, int option) {
  if (static_cast<std::size_t>(option) < task.methods.size()) return &task.methods[option].choice;
  const Choice* found = nullptr;
  if (task.tree) {
    ForEachNode(*task.tree, [&](const TreeNode& node) {
      if (option-- == 0) found = &node.choice;
    });
  }
  return found;
}

bool NamesLostObject(const Domain& domain, const Vacancies& vacancies, Words call) {
  bool lost = false;
  ForEachArgument(domain, call.data(), [&](Type type, const Word* word) {
    lost |= type.kind == Kind::kObject && (*word == kNull || vacancies.Has(*word));
  });
  return lost;
}

bool IsLost(const Domain& domain, const Vacancies& vacancies, const RunningPlan& plan,
            const PlanNode& node) {
  if (node.lost || !vacancies.any()) return node.lost;
  if (NamesLostObject(domain, vacancies, CallOf(domain, plan, node))) return true;
  if (node.kind != PlanNode::Kind::kDecision) return false;
  const Words variables = VariablesOf(domain, plan, node);
  if (variables.empty()) return false;
  const Task& task = domain.task(plan.words[node.at]);
  const LocalNumbers locals = DecisionLocals(task, *FindChoice(task, node.option));
  const Word* word = variables.data();
  for (std::size_t i = task.parameter_count; i < locals.size(); ++i) {
    const Type type = task.locals[locals[i]].type;
    if (type.kind == Kind::kObject && vacancies.Has(*word)) return true;
    word += type.width();
  }
  return false;
}

bool HasCall(const Domain& domain, Words calls, Words call) {
  for (const CallView other : CallList(domain, calls)) {
    if (std::ranges::equal(other.words, call)) return true;
  }
  return false;
}

PlannedWrite PlannedWrite::Take(const Domain& domain, Words& writes) {
  const std::size_t size = domain.variables[writes[2]].keys.size() + 2;
  const PlannedWrite write{writes[0], writes[1], writes.subspan(2, size), writes[2 + size],
                           writes[3 + size]};
  writes = writes.subspan(4 + size);
  return write;
}

Word PlannedWrite::AppliedTo(const Domain& domain, Word current) const {
  return adds() ? Shift(domain.variables[variable()].type, current, before, after) : after;
}

}  // namespace htn
