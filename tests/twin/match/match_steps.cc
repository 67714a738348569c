// The parts of `Match` that carry steps out.
#include <algorithm>

#include "tests/twin/match/match.h"

namespace htn::twin {

using Status = PlanNode::Status;

void Match::RunSteps(Agent& agent, Time elapsed) {
  Plan& plan = agent.plan;
  const auto count_running = [&] { return std::ranges::count_if(plan.nodes, &PlanNode::running); };
  const auto were_running = count_running();
  StopBrokenSteps(agent);
  const bool may_start = count_running() == were_running;  // Otherwise the plan is judged first.
  std::vector<int> due;
  for (int position = 0; position < plan.step_count(); ++position) {
    if (plan.step(position).running() || (may_start && plan.IsReady(position)))
      due.push_back(position);
  }
  if (due.size() > 1) marks_.insert("a team's steps at once");
  for (const int position : due) {
    PlanNode& step = plan.step(position);
    if (position != due.front() && step.running()) StopBrokenSteps(agent);
    if (step.status == Status::kWaiting) {
      Start(agent, step, /*only_if_quick=*/false);
    } else if (step.running()) {
      End(agent, step, GiveTurn(agent, step, elapsed));
    }
  }
}

// Returns whether any step or action alongside has ended.
bool Match::StopBrokenSteps(Agent& agent) {
  bool has_ended = false;
  for (PlanNode& step : agent.plan.nodes) {
    if (!step.running()) continue;
    const Status status = Watch(agent, step);
    End(agent, step, status);
    has_ended |= status != Status::kRunning;
  }
  DropSides(agent, StopCause::kMethodEnded);
  return StopBrokenSides(agent) || has_ended;
}

// Stops a run that is under way if it cannot go on, and says what has become of it.
Status Match::Watch(Agent& agent, const PlanNode& step) {
  const Situation situation = SituationOf(agent);
  const bool exists = situation.Exists(step.call);
  Answer answer = exists ? situation.MayGoOn(step.call) : Answer::kNo;
  if (answer == Answer::kYes) return Status::kRunning;
  if (answer == Answer::kReached && !ApplyEffects(agent, step)) answer = Answer::kError;
  if (answer == Answer::kReached) {
    marks_.insert("an `until` that is reached");
    Stop(agent, step, StopCause::kReached);
    return Status::kSucceeded;
  }
  marks_.insert(exists ? "a step's broken `while`" : "a step that lost its object");
  Stop(agent, step, exists ? StopCause::kBroken : StopCause::kRemoved);
  return answer == Answer::kError ? Status::kFailed : Status::kBroken;
}

bool Match::TakeQuickStep(Agent& agent) {
  for (int position = 0; position < agent.plan.step_count(); ++position) {
    if (!agent.plan.IsReady(position)) continue;
    PlanNode& step = agent.plan.step(position);
    Start(agent, step, /*only_if_quick=*/true);
    if (step.status == Status::kWaiting) continue;
    DropSides(agent, StopCause::kMethodEnded);
    return true;
  }
  return false;
}

void Match::Start(Agent& agent, PlanNode& step, bool only_if_quick) {
  const Situation situation = SituationOf(agent);
  const Action& action = situation.ActionOf(step.call);
  if (agent.plan.has_ended() || !situation.Exists(step.call)) return;
  const Answer answer = situation.IsBarred(step.call) ? Answer::kNo : CanStart(agent, step);
  const bool is_left_out = answer == Answer::kNo && action.optional;
  if (is_left_out || answer == Answer::kReached || (answer == Answer::kYes && action.instant)) {
    const bool is_first =
        !agent.is_past_start && std::ranges::none_of(agent.plan.nodes, &PlanNode::succeeded);
    if (is_first && std::exchange(agent.quick_tick, game_.ticks()) == game_.ticks()) return;
    marks_.insert("a step that takes no tick");
  } else if (only_if_quick) {
    return;
  }
  if (is_left_out) return End(agent, step, Status::kBroken);
  if (answer == Answer::kNo) return void(marks_.insert("a step that has to wait"));
  if (answer != Answer::kYes) {
    const bool succeeds = answer == Answer::kReached && ApplyEffects(agent, step);
    return End(agent, step, succeeds ? Status::kSucceeded : Status::kFailed);
  }
  step.status = Status::kRunning;
  AddSides(agent);
  End(agent, step, GiveTurn(agent, step, {}));
}

// Also readies the run for its first turn.
Answer Match::CanStart(const Agent& agent, PlanNode& step) {
  const Situation situation = SituationOf(agent);
  if (!situation.Exists(step.call)) return Answer::kNo;
  step.run = {.begins_again = true};
  const Answer answer = situation.MayStart(step.call);
  return answer == Answer::kYes ? situation.MayGoOn(step.call, &step.run.timeout) : answer;
}

// Says what has become of the run. If it has succeeded, its effects are applied.
Status Match::GiveTurn(Agent& agent, PlanNode& step, Time elapsed) {
  const bool starting = std::exchange(step.run.begins_again, false);
  step.run.elapsed = starting ? Time{0} : step.run.elapsed + elapsed;
  if (!starting && client::Seconds(step.run.elapsed).count() >= step.run.timeout) {
    marks_.insert("a timeout");
    Stop(agent, step, StopCause::kTimedOut);
    return Status::kFailed;
  }
  const StepStatus status = game_.Run(agent.number, step.call, starting, step.run.elapsed);
  const bool is_instant =
      VersionOf(agent.number, release_).domain->actions[step.call.callee].instant;
  if (status == StepStatus::kRunning && !is_instant) return Status::kRunning;
  return status != StepStatus::kFailed && ApplyEffects(agent, step) ? Status::kSucceeded
                                                                    : Status::kFailed;
}

bool Match::ApplyEffects(Agent& agent, const PlanNode& step) {
  Situation situation = SituationOf(agent);
  if (situation.ActionOf(step.call).effects.empty()) return true;
  const auto writes = situation.Perform(step.call, Part::kEffects);
  if (!writes) return false;
  for (const Write& write : *writes) Store(agent.number, {write.entry, write.after});
  return true;
}

void Match::Stop(const Agent& agent, const PlanNode& step, StopCause cause) {
  if (!step.run.begins_again) game_.Stop(agent.number, step.call, cause);
}

// To the plan, an optional step that fails or breaks has succeeded.
void Match::End(Agent& agent, PlanNode& step, Status status) {
  if (status == Status::kRunning) return;
  const Situation situation = SituationOf(agent);
  if (status == Status::kSucceeded) {
    step.run.ended_in = game_.ticks();
    std::erase_if(agent.bars, [&](const Bar& bar) { return bar.call == step.call; });
  } else {
    if (status == Status::kFailed) BarCall(agent, step.call, situation.RetryTime(step.call));
    if (situation.ActionOf(step.call).optional && situation.Exists(step.call)) {
      marks_.insert("an optional step that is passed over");
      status = Status::kSucceeded;
    }
  }
  step.status = status;
  UpdateCooldowns(agent.plan, now_);
}

void Match::BarCall(Agent& agent, const Call& call, std::optional<Time> retry_after) {
  if (retry_after.value_or(story().first_backoff) == Time{0}) return;
  auto bar = std::ranges::find(agent.bars, call, &Bar::call);
  marks_.insert(retry_after               ? "a bar by `retry_after`"
                : bar == agent.bars.end() ? "a bar"
                                          : "a bar that doubles");
  if (bar == agent.bars.end()) bar = agent.bars.insert(bar, {call, {}, {}});
  const Time length = retry_after.value_or(
      std::min(std::max(2 * bar->length, story().first_backoff), story().longest_backoff));
  *bar = {call, length, now_ + length};
}

}  // namespace htn::twin
