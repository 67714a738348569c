#include "client/runner/stepper.h"

#include <algorithm>
#include <utility>

namespace htn::client {

using Answer = Evaluator::Verdict::Answer;
using State = AgentPlan::State;

void Stepper::Bind(int action, ActionCallback run, StopCallback stop) {
  if (action >= std::ssize(bindings_)) bindings_.resize(action + 1);
  bindings_[action] = std::make_shared<Binding>(Binding{std::move(run), std::move(stop)});
}

void Stepper::Advance(Seconds elapsed) {
  now_ += elapsed;
  std::vector<Actor*>& busy = cast_.busy;
  const auto index = [](const Actor* actor) { return actor->id.index; };
  const auto woken = std::ranges::is_sorted_until(busy, {}, index);
  std::ranges::sort(woken, busy.end(), {}, index);
  std::ranges::inplace_merge(busy, woken, {}, index);
  std::size_t kept = 0;
  for (Actor* actor : busy) {
    AdvanceActor(*actor, elapsed);
    actor->busy = actor->plan.has_work();
    if (actor->busy) busy[kept++] = actor;
  }
  busy.resize(kept);
}

void Stepper::StopAll(Actor& actor, AgentPlan& plan, StopCause cause) {
  for (int position = plan.begin(); position < plan.end(); ++position) {
    if (plan.step(position).state != State::kRunning) continue;
    const bool exists = cast_.vocabulary.IsCall(plan.call(position));
    Stop(actor, plan, position, exists ? cause : StopCause::kRemoved);
  }
}

void Stepper::Dismiss() {
  while (!cast_.leaving.empty()) {
    for (Actor* actor : std::exchange(cast_.leaving, {})) {
      StopAll(*actor, actor->plan, StopCause::kRemoved);
      cast_.Remove(*actor);
    }
  }
}

void Stepper::AdvanceActor(Actor& actor, Seconds elapsed) {
  // A step that ends now lets the next one start a tick later, once the game's sensors have caught
  // up with it.
  AgentPlan& plan = actor.plan;
  due_.clear();
  for (int position = plan.begin(); position < plan.end(); ++position) {
    if (plan.step(position).state == State::kRunning || (!actor.held && plan.IsReady(position))) {
      due_.push_back(position);
    }
  }
  for (const int position : due_) {
    if (actor.life != Actor::Life::kPresent) return;
    if (plan.step(position).state == State::kRunning) {
      Continue(actor, position, elapsed);
    } else if (plan.IsReady(position)) {
      Start(actor, position);
    }
  }
}

void Stepper::Start(Actor& actor, int position) {
  AgentPlan::Step& step = actor.plan.step(position);
  const Word* call = actor.plan.call(position);
  if (IsJudged(actor, position) || !actor.backoff.Allows(KeyOf(call), now_)) return;
  if (!cast_.vocabulary.IsCall(call)) return Abort(actor, position, StopCause::kRemoved);
  if (*call >= std::ssize(bindings_) || bindings_[*call] == nullptr) {
    cast_.Report(actor, Cat("the action ", Cite(cast_.vocabulary.callee(*call).action().name),
                            " is not bound; call BindAction"));
    return Fail(actor, position);
  }

  // The planner sees what broke a `when` and will answer, unless that was sensed. In a cooperative
  // runner it may also be counting on another agent's step.
  step.judged_at = cast_.revision;
  const Evaluator::Verdict when = evaluator_.When(actor, call);
  if (when.answer == Answer::kBroken && !when.sensed) return;
  if (when.answer != Answer::kHolds) return Fail(actor, position);
  const Evaluator::Verdict holds = evaluator_.While(actor, call);
  if (holds.answer != Answer::kHolds) return Fail(actor, position);
  if (holds.sensed) step.judged_at = 0;

  step.state = State::kRunning;
  step.run = {.number = ++runs_, .timeout = Seconds(holds.timeout)};
  cast_.Note(actor, Actor::kProgress);
  Run(actor, position, true);
}

void Stepper::Continue(Actor& actor, int position, Seconds elapsed) {
  AgentPlan::Step& step = actor.plan.step(position);
  const Word* call = actor.plan.call(position);
  step.run.elapsed += elapsed;
  if (!IsJudged(actor, position)) {
    if (!cast_.vocabulary.IsCall(call)) return Abort(actor, position, StopCause::kRemoved);
    step.judged_at = cast_.revision;
    if (!cast_.vocabulary.callee(*call).action().holds_while.empty()) {
      const Evaluator::Verdict holds = evaluator_.While(actor, call);
      if (holds.answer != Answer::kHolds) return Abort(actor, position, StopCause::kBroken);
      if (holds.sensed) step.judged_at = 0;
    }
  }
  if (step.run.elapsed >= step.run.timeout) return Abort(actor, position, StopCause::kTimedOut);
  Run(actor, position, false);
}

void Stepper::Run(Actor& actor, int position, bool starting) {
  const Word* call = actor.plan.call(position);
  ActiveStep step = Describe(actor, actor.plan, position);
  step.starting = starting;
  cast_.in_action = true;
  const StepStatus status = std::shared_ptr(bindings_[*call])->run(step);
  const bool succeeded = status == StepStatus::kSucceeded && evaluator_.ApplyEffects(actor, call);
  cast_.in_action = false;
  cast_.CollectObjects();
  if (status == StepStatus::kRunning) return;
  if (!succeeded) return Fail(actor, position);
  actor.backoff.Succeeded(KeyOf(call));
  actor.plan.Succeed(position);
  cast_.Note(actor, Actor::kProgress);
}

void Stepper::Stop(Actor& actor, AgentPlan& plan, int position, StopCause cause) {
  const std::shared_ptr<Binding> binding = bindings_[*plan.call(position)];
  if (binding->stop != nullptr) binding->stop(Describe(actor, plan, position), cause);
}

void Stepper::Abort(Actor& actor, int position, StopCause cause) {
  if (actor.plan.step(position).state == State::kRunning) Stop(actor, actor.plan, position, cause);
  if (cause != StopCause::kRemoved) return Fail(actor, position);
  actor.plan.Fail(position);  // Through no fault of the action.
  cast_.Note(actor, Actor::kProgress);
}

void Stepper::Fail(Actor& actor, int position) {
  actor.backoff.Failed(KeyOf(actor.plan.call(position)), now_, cast_.options);
  actor.plan.Fail(position);
  cast_.Note(actor, Actor::kProgress);
}

bool Stepper::IsJudged(const Actor& actor, int position) const {
  const std::uint64_t judged_at = actor.plan.step(position).judged_at;
  const auto is_revised = [&](int variable) {
    return variable < std::ssize(cast_.world_revised_at) &&
           cast_.world_revised_at[variable] > judged_at;
  };
  return judged_at >= std::max(actor.revised_at, cast_.all_revised_at) &&
         std::ranges::none_of(cast_.vocabulary.callee(*actor.plan.call(position)).watched,
                              is_revised);
}

ActiveStep Stepper::Describe(const Actor& actor, const AgentPlan& plan, int position) const {
  const Word* call = plan.call(position);
  const Vocabulary::CalleeInfo& callee = cast_.vocabulary.callee(*call);
  const AgentPlan::Run& run = plan.step(position).run;
  return {.agent = actor.id,
          .run = run.number,
          .elapsed = run.elapsed,
          .declaration = &callee.action(),
          .arguments = {call + 1, call + callee.size}};
}

Backoff::Key Stepper::KeyOf(const Word* call) const {
  const Action& action = cast_.vocabulary.callee(*call).action();
  return {*call, action.by ? ArgumentOf<Symbol>(action, call + 1, *action.by).word : kNull};
}

}  // namespace htn::client
