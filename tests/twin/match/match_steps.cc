// The parts of `Match` that carry steps out.
#include <algorithm>

#include "tests/twin/match/match.h"

namespace htn::twin {

using Status = PlanNode::Status;

void Match::RunSteps(Agent& agent, Time elapsed) {
  Plan& plan = agent.plan;
  std::vector<int> due;
  for (int position = 0; position < plan.step_count(); ++position) {
    if (plan.step(position).running() || plan.IsReady(position)) due.push_back(position);
  }
  if (due.size() > 1) marks_.insert("a team's steps at once");
  for (const int position : due) {
    PlanNode& step = plan.step(position);
    if (position == due.front() || step.running()) StopBrokenSteps(agent);
    if (!step.running()) {
      Start(agent, step);
    } else if (std::exchange(step.run.begins_again, false)) {
      step.run.elapsed = {};
      CallBack(agent, step, true);
    } else if (client::Seconds(step.run.elapsed += elapsed).count() >= step.run.timeout) {
      marks_.insert("a timeout");
      Stop(agent, step, StopCause::kTimedOut);
      Fail(agent, step);
    } else {
      CallBack(agent, step, false);
    }
  }
}

void Match::StopBrokenSteps(Agent& agent) {
  for (PlanNode& step : agent.plan.nodes) {
    if (!step.running()) continue;
    const Situation situation = SituationOf(agent);
    const bool exists = situation.Exists(step.call);
    const Answer answer = exists ? situation.MayGoOn(step.call) : Answer::kNo;
    if (answer == Answer::kYes) continue;
    marks_.insert(exists ? "a step's broken `while`" : "a step that lost its object");
    Stop(agent, step, exists ? StopCause::kBroken : StopCause::kRemoved);
    step.status = Status::kBroken;
    if (answer == Answer::kError) Fail(agent, step);
  }
}

void Match::Start(Agent& agent, PlanNode& step) {
  const Situation situation = SituationOf(agent);
  if (agent.plan.has_ended() || situation.IsBarred(step.call) || !situation.Exists(step.call))
    return;
  step.run = {};
  Answer answer = situation.MayStart(step.call);
  if (answer == Answer::kYes) answer = situation.MayGoOn(step.call, &step.run.timeout);
  if (answer == Answer::kError) return Fail(agent, step);
  if (answer == Answer::kNo) return void(marks_.insert("a step that has to wait"));
  step.status = Status::kRunning;
  CallBack(agent, step, true);
}

void Match::CallBack(Agent& agent, PlanNode& step, bool starting) {
  const StepStatus status = game_.Run(agent.number, step.call, starting, step.run.elapsed);
  if (status == StepStatus::kRunning) return;
  if (status == StepStatus::kFailed) return Fail(agent, step);
  const auto writes = SituationOf(agent).Perform(step.call, Part::kEffects);
  if (!writes) return Fail(agent, step);
  for (const Write& write : *writes) Store(agent.number, {write.entry, write.after});
  step.status = Status::kSucceeded;
  step.run.ended_in = game_.ticks();
  std::erase_if(agent.bars, [&](const Bar& bar) { return bar.call == step.call; });
}

void Match::Stop(const Agent& agent, const PlanNode& step, StopCause cause) {
  if (!step.run.begins_again) game_.Stop(agent.number, step.call, cause);
}

void Match::Fail(Agent& agent, PlanNode& step) {
  step.status = Status::kFailed;
  if (story().first_backoff == Time{0}) return;
  auto bar = std::ranges::find(agent.bars, step.call, &Bar::call);
  marks_.insert(bar == agent.bars.end() ? "a bar" : "a bar that doubles");
  if (bar == agent.bars.end())
    bar = agent.bars.insert(bar, {step.call, story().first_backoff / 2, {}});
  const Time length = std::min(2 * bar->length, story().longest_backoff);
  *bar = {step.call, length, now_ + length};
}

}  // namespace htn::twin
