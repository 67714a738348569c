// The parts of `Match` that bring the plans up to date at the start of a tick.
#include <algorithm>
#include <utility>

#include "tests/twin/match/match.h"

namespace htn::twin {
namespace {

constexpr int kMaxNewPlans = 8;  // For one agent in one tick.

std::vector<Write> WritesLeft(const Plan& plan) {
  std::vector<Write> writes;
  for (const PlanNode& node : plan.nodes) {
    if (!node.succeeded()) writes.insert(writes.end(), node.writes.begin(), node.writes.end());
  }
  return writes;
}

}  // namespace

void Match::Settle() {
  for (std::optional<Agent>& slot : slots_) {
    if (!slot || !slot->leaving) continue;
    for (const PlanNode& node : slot->plan.nodes) {
      if (node.running()) Stop(*slot, node, StopCause::kRemoved);
    }
    for (const Side& side : slot->sides) {
      if (side.running()) Stop(*slot, side, StopCause::kRemoved);
    }
    slot.reset();
  }
  for (std::optional<Agent>& slot : slots_) {
    if (slot) slot->new_plans = 0;
  }
  // Steps that take no tick are taken one for each agent, and then the plans are judged again.
  for (bool goes_on = true; goes_on && !marks_.contains(kGaveUp);) {
    StopAllBrokenSteps();
    if (SettlePlans()) continue;
    goes_on = false;
    for (std::optional<Agent>& slot : slots_) goes_on |= slot && TakeQuickStep(*slot);
  }
}

// The effects of a step whose `until` holds may end others.
void Match::StopAllBrokenSteps() {
  for (bool has_ended = true; std::exchange(has_ended, false);) {
    for (std::optional<Agent>& slot : slots_) has_ended |= slot && StopBrokenSteps(*slot);
  }
}

// Returns whether any plan changed.
bool Match::SettlePlans() {
  const auto is_restless = [](const auto& slot) { return slot && slot->new_plans >= kMaxNewPlans; };
  bool has_changed = false;
  while (std::ranges::none_of(slots_, is_restless) && !marks_.contains(kGaveUp) && LookAtAll()) {
    has_changed = true;
  }
  if (std::ranges::any_of(slots_, is_restless)) {
    marks_.insert(kRestless);
    restless_ticks_.insert(game_.ticks());
  }

  for (std::optional<Agent>& slot : slots_) {
    if (!slot) continue;
    for (const PlanNode& step : std::exchange(slot->dropped, {})) {
      const bool exists = SituationOf(*slot).Exists(step.call);
      Stop(*slot, step, exists ? StopCause::kReplaced : StopCause::kRemoved);
    }
    DropSides(*slot, StopCause::kReplaced);
  }
  return has_changed;
}

// One round. Returns whether any plan changed.
bool Match::LookAtAll() {
  std::vector<Agent*> agents;
  for (std::optional<Agent>& slot : slots_) {
    if (!slot) continue;
    if (!slot->IsDone() && !slot->resting) agents.push_back(&*slot);
    for (const Entry& entry : slot->plan.Holds()) held_in_round_.push_back(entry);
  }
  bool changed = false;
  if (story().cooperative) {
    changed = Cooperate(agents);
  } else {
    for (Agent* agent : agents) changed |= Look(*agent, SituationOf(*agent));
  }
  held_in_round_.clear();
  return changed;
}

bool Match::Cooperate(const std::vector<Agent*>& agents) {
  Promises promises;
  const auto promised = [&](const Agent& agent) {
    Situation situation = SituationOf(agent);
    promises.Keep(agent.number, situation);
    ShowHolds(agent, situation);
    return situation;
  };
  const auto promise = [&](const Agent& agent) {
    promises.Add(agent.number, story().domain(), agent.plan);
  };

  std::vector<bool> accepted(agents.size());
  for (bool accepts = true; std::exchange(accepts, false);) {
    for (std::size_t i = 0; i < agents.size(); ++i) {
      const Agent& agent = *agents[i];
      if (accepted[i] || !Judge(promised(agent), agent.orders, agent.plan).StillApplies()) continue;
      accepted[i] = accepts = true;
      promise(agent);
    }
  }
  bool changed = false;
  for (std::size_t i = 0; i < agents.size(); ++i) {
    if (!accepted[i]) continue;
    Agent& agent = *agents[i];
    std::optional<Plan> better =
        Judge(promised(agent), agent.orders, agent.plan).TakeBetterChoice();
    if (!better) continue;
    changed |= Adopt(agent, *std::move(better));
    promises.Withdraw(agent.number);
    promise(agent);
  }
  for (std::size_t i = 0; i < agents.size(); ++i) {
    if (accepted[i]) continue;
    changed |= Look(*agents[i], promised(*agents[i]));
    promise(*agents[i]);
  }
  return changed;
}

bool Match::Look(Agent& agent, const Situation& situation) {
  std::optional<Plan> plan = Judge(situation, agent.orders, agent.plan).Look();
  if (plan) return Adopt(agent, *std::move(plan));
  bool was_edited = false;  // Then the others have yet to count on its plan.
  for (PlanNode& node : agent.plan.nodes) {
    if (node.edit != Edit::kWhen) continue;
    node.edit = Edit::kNone;
    was_edited = true;
  }
  return was_edited;
}

// Returns false if the agent is only as stalled as it was.
bool Match::Adopt(Agent& agent, Plan plan) {
  const bool stays_stalled = plan.stalled && agent.plan.stalled && !agent.orders.restart &&
                             plan.requested == agent.plan.requested;
  if (stays_stalled && !agent.plan.has_ended() && plan.owed == agent.plan.owed &&
      plan.StepsLeft() == agent.plan.StepsLeft() && WritesLeft(plan) == WritesLeft(agent.plan)) {
    return false;
  }
  for (const PlanNode& node : agent.plan.nodes) {
    if (node.running()) agent.dropped.push_back(node);
  }
  std::erase_if(agent.dropped, [&](const PlanNode& old) {
    for (int position = 0; position < plan.step_count(); ++position) {
      PlanNode& step = plan.step(position);
      if (step.call != old.call || !plan.IsReady(position)) continue;
      step.status = old.status;
      step.run = old.run;
      marks_.insert("a step that carries on in a new plan");
      return true;
    }
    return false;
  });
  if (std::ranges::find_first_of(plan.past.stays, agent.plan.past.stays) != plan.past.stays.end()) {
    marks_.insert("a method that stays");
  }
  agent.is_past_start =
      stays_stalled && !agent.plan.has_ended() &&
      (agent.is_past_start || std::ranges::any_of(agent.plan.nodes, &PlanNode::succeeded));
  agent.plan = std::move(plan);
  UpdateCooldowns(agent.plan, now_);
  AddSides(agent);
  if (!agent.plan.Holds().empty()) marks_.insert("a hold");
  for (const PlanNode& node : agent.plan.nodes) {
    if (std::ranges::any_of(node.resumable, &reference::Resumable::finished) && !node.begun) {
      marks_.insert("a method that resumes");
    }
  }
  agent.orders.restart = false;
  agent.plans_found += agent.plan.stalled ? 0 : 1;
  agent.new_plans += stays_stalled ? 0 : 1;
  agent.resting = agent.plan.step_count() == 0 && !agent.plan.stalled &&
                  (agent.orders.repeat || !agent.plan.TasksLeft().empty());
  return true;
}

}  // namespace htn::twin
