// The parts of `Judge` that make a new plan: some `on_abort` actions, some of the old plan's nodes,
// and then what a search gives.
#include <algorithm>
#include <tuple>
#include <utility>

#include "planner/model/weight_draw.h"
#include "tests/twin/match/judge.h"

namespace htn::twin {
namespace {

using reference::Ending;

void AddOnce(const Call& call, std::vector<Call>& calls) {
  if (std::ranges::count(calls, call) == 0) calls.push_back(call);
}

int CountTidying(const Plan& plan) {
  return static_cast<int>(std::ranges::count_if(
      plan.nodes, [](const PlanNode& node) { return node.tidies_up && !node.succeeded(); }));
}

}  // namespace

// From the requested tasks: all of them, or those that are unfinished.
std::optional<Plan> Judge::Replan(bool afresh, bool goes_round) const {
  Draft draft = BeginDraft();
  TidyUp(0, std::exchange(draft.plan.owed, {}), draft);
  Handover handover(now_, plan_,
                    afresh && goes_round ? Handover::Cause::kRepeat : Handover::Cause::kChange);
  for (int i = 0; i < node_count(); ++i) handover.Drop(i);
  draft.plan.past = handover.past();
  if (HasOtherTasks()) draft.plan.past.dropped.clear();
  std::vector<Branch> calls;
  const auto request = [&](const Call& call) {
    const bool is_passed = call.callee == kPause && draft.plan.some_finished && calls.empty();
    if (now_.Exists(call) && !is_passed) calls.push_back({.call = call});
  };
  if (afresh) {
    draft.plan.some_finished = false;
    std::ranges::for_each(orders_.tasks, request);
  } else {
    for (int i = 0; i < std::ssize(plan_.nodes); i = plan_.nodes[i].after) {
      if (!plan_.nodes[i].tidies_up && phases_[i] != Phase::kFinished) request(plan_.nodes[i].call);
    }
  }
  if (Search(calls, nullptr, draft) != Ending::kFound) {
    Mark("a stalled agent");
    draft.plan.stalled = true;
    for (const Branch& call : calls) draft.plan.nodes.push_back({call});
  } else if (goes_round && IsSameEmptyPlan(draft.plan, 0)) {
    return std::nullopt;
  }
  return Seal(std::move(draft.plan));
}

std::optional<Plan> Judge::Resume() const {
  Draft draft = BeginDraft();
  const auto left = std::ranges::find(plan_.nodes, Branch::Kind::kLeft, &PlanNode::kind);
  const int first = static_cast<int>(left - plan_.nodes.begin());
  std::vector<Branch> calls = KeepNodesBefore(first, 0, /*at_pause=*/true, draft);
  const std::size_t first_new = draft.plan.nodes.size();
  const Ending ending = Search(calls, nullptr, draft);
  if (ending == Ending::kNoPlan) return Replan(false, false);
  if (ending != Ending::kFound || IsSameEmptyPlan(draft.plan, first_new)) return std::nullopt;
  Mark("a pause");
  return Seal(std::move(draft.plan));
}

std::optional<Plan> Judge::ChangeFrom(int node, const Contest* contest) const {
  Draft draft = BeginDraft();
  TidyUp(node, {}, draft);
  const auto tidying = std::ranges::count(plan_.nodes, true, &PlanNode::tidies_up);
  std::vector<std::vector<Write>> writes;
  if (HasLostNode(node) || !RunSteps(static_cast<int>(tidying), plan_.nodes[node].begin, false,
                                     draft.situation, &writes)) {
    return std::nullopt;
  }
  std::vector<Branch> calls =
      KeepNodesBefore(node, contest != nullptr ? contest->option : 0, false, draft);
  auto written = writes.begin();
  for (PlanNode& kept : draft.plan.nodes) {
    if (kept.is_step() && !kept.tidies_up) kept.writes = *written++;
  }
  const auto exists = [&](const Branch& left) { return now_.Exists(left.call); };
  if (!std::ranges::all_of(calls, exists) || Search(calls, contest, draft) != Ending::kFound) {
    return std::nullopt;
  }
  if (contest != nullptr && HasSameSteps(draft.plan)) {
    Mark("a rival with the same steps");
    return std::nullopt;
  }
  return Seal(std::move(draft.plan));
}

Judge::Draft Judge::BeginDraft() const {
  Plan plan{.requested = orders_.tasks,
            .some_finished = plan_.some_finished,
            .owed = plan_.owed,
            .past_bars = now_.bars};
  for (int i = 0; i < std::ssize(plan_.nodes); i = plan_.nodes[i].after) {
    plan.some_finished |= !plan_.nodes[i].tidies_up && phases_[i] == Phase::kFinished;
  }
  return {std::move(plan), now_};
}

// Adds the `on_abort` actions that are due if the nodes from `first_dropped` on go.
void Judge::TidyUp(int first_dropped, const std::vector<Call>& owed, Draft& draft) const {
  const auto add = [&](Call call, bool running) {
    call.place = Descend(~now_.seed, draft.plan.nodes.size());
    if (!now_.Exists(call)) return;
    if (!running && now_.IsBarred(call)) {
      if (now_.ActionOf(call).optional) return;
      Mark("an `on_abort` action that is owed");
      return AddOnce(call, draft.plan.owed);
    }
    auto writes = draft.situation.Perform(call, running ? Part::kRest : Part::kFirstStep);
    if (!writes) return;
    Mark("an `on_abort` action");
    draft.plan.nodes.push_back(
        {{.kind = Branch::Kind::kStep, .call = call, .writes = *writes}, true});
  };
  for (const PlanNode& node : plan_.nodes) {
    if (!node.tidies_up || node.succeeded()) continue;
    const bool running = node.running() && !plan_.has_ended();
    if (!running || (now_.Exists(node.call) && !IsBrokenStep(node))) add(node.call, running);
  }
  for (const Call& call : owed) add(call, false);
  for (int i = static_cast<int>(plan_.nodes.size()) - 1; i >= first_dropped; --i) {
    if (phases_[i] != Phase::kBegun) continue;
    for (const Call& call : plan_.nodes[i].on_abort) add(call, false);
  }
}

// Copies the unfinished nodes before this one, and returns the calls that are to follow them.
std::vector<Branch> Judge::KeepNodesBefore(int node, int option, bool at_pause,
                                           Draft& draft) const {
  Plan& plan = draft.plan;
  Handover handover(now_, plan_, at_pause ? Handover::Cause::kPause : Handover::Cause::kChange);
  std::vector<int> depths_below;  // For each old node: the depth that its children now have.
  const auto depth_of = [&](const PlanNode& old) {
    return old.parent < 0 ? 0 : depths_below[old.parent];
  };
  for (int i = 0; i < node; ++i) {
    PlanNode copy = plan_.nodes[i];
    copy.depth = depth_of(copy);
    copy.lap_is_over = phases_[i] == Phase::kLapIsOver || (at_pause && plan_.NextLap(i) >= 0);
    if (copy.lap_is_over) Mark("a lap that is over");
    // A requested call stays after its lap, because it may have to be planned again.
    const bool is_kept = !copy.tidies_up && phases_[i] != Phase::kFinished &&
                         (copy.open || !at_pause) && (!copy.lap_is_over || copy.parent < 0);
    depths_below.push_back(copy.depth + (is_kept ? 1 : 0));
    if (!is_kept) {
      handover.Drop(i);
      continue;
    }
    handover.Keep(i, copy);
    copy.status = PlanNode::Status::kWaiting;
    copy.begun = copy.is_decision() && phases_[i] != Phase::kAhead;
    copy.before_pause |= at_pause;
    copy.while_waits = copy.while_waits && !plan_.HasSucceeded(copy.begin);
    if (copy.edit == Edit::kWhen) copy.edit = Edit::kNone;
    plan.nodes.push_back(std::move(copy));
  }
  for (int i = node; i < node_count(); ++i) handover.Drop(i);
  plan.past = handover.past();
  draft.stay_on = handover.FinishedStays();
  for (const Call& bar : plan_.past_bars) AddOnce(bar, plan.past_bars);
  plan.claims = plan_.claims;
  for (const PlanNode& old : plan_.nodes) {
    for (const Write& write : old.writes) {
      if (!old.succeeded()) break;
      plan.claims.erase(write.entry);
      if (write.after[0] != 0) plan.claims.insert(write.entry);
    }
  }

  std::vector<Branch> calls = CallsFrom(plan_, phases_, node, option);
  auto call = calls.begin();
  for (int i = node; i < std::ssize(plan_.nodes); i = plan_.nodes[i].after) {
    if (phases_[i] != Phase::kFinished) (call++)->depth = depth_of(plan_.nodes[i]);
  }
  return calls;
}

Ending Judge::Search(const std::vector<Branch>& calls, const Contest* contest, Draft& draft) const {
  draft.situation.past = draft.plan.past;
  const std::size_t first_new = draft.plan.nodes.size();
  reference::LiveRequest request;
  if (contest != nullptr) request = contest->Narrow(draft.situation);
  for (const Branch& call : calls) request.calls.push_back(&call);
  reference::Solution solution = draft.situation.Solve(std::move(request));
  for (Branch& branch : solution.tree) draft.plan.nodes.push_back({std::move(branch)});
  RememberChoices(now_, first_new, draft.stay_on, draft.plan);
  return solution.ending;
}

Plan Judge::Seal(Plan plan) const {
  plan.Index();
  std::vector<std::vector<int>> waits = now_.Waits(plan.StepsLeft());
  for (int position = 0; position < plan.step_count(); ++position) {
    plan.step(position).waits = std::move(waits[position]);
  }
  Situation then = now_;
  then.past = plan.past;
  plan.forecast = std::make_shared<Forecast>(plan, std::move(then));
  for (PlanNode& node : plan.nodes) {
    if (!node.is_decision() || node.begun || node.lap_is_over) continue;
    const Method* method = now_.MethodOf(node);
    node.while_waits = method != nullptr && !method->holds_while.empty() &&
                       !plan.forecast->After(node.begin).WhileHolds(node);
  }
  return plan;
}

bool Judge::IsSameEmptyPlan(const Plan& plan, std::size_t first_new) const {
  const auto is_drawn = [&](const PlanNode& node) {
    return node.is_decision() && now_.HasDraws(node);
  };
  const auto extras = [](const Plan& of) {
    std::vector<std::tuple<std::size_t, std::vector<Call>, std::vector<Entry>,
                           std::optional<reference::Cooldown>, std::vector<reference::Resumable>>>
        all;
    for (std::size_t i = 0; i < of.nodes.size(); ++i) {
      const PlanNode& node = of.nodes[i];
      if (node.alongside.empty() && node.holds.empty() && !node.cooldown && node.resumable.empty())
        continue;
      all.emplace_back(i, node.alongside, node.holds, node.cooldown, node.resumable);
    }
    return all;
  };
  return plan_.step_count() == 0 && plan.StepsLeft().empty() && plan.owed == plan_.owed &&
         plan.TasksLeft() == plan_.TasksLeft() && plan.past.stays == plan_.past.stays &&
         extras(plan) == extras(plan_) &&
         std::ranges::none_of(std::span(plan.nodes).subspan(first_new), is_drawn);
}

// Apart from its new `on_abort` actions.
bool Judge::HasSameSteps(const Plan& plan) const {
  if (CountTidying(plan) < CountTidying(plan_)) return false;
  std::vector<Call> steps = plan.StepsLeft();
  steps.erase(steps.begin() + CountTidying(plan_), steps.begin() + CountTidying(plan));
  return steps == plan_.StepsLeft() && plan.TasksLeft() == plan_.TasksLeft();
}

}  // namespace htn::twin
