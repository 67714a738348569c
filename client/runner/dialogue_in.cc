// What a runner does with the planner's answers.
#include <utility>

#include "client/runner/dialogue.h"

namespace htn::client {

void Dialogue::Open(std::shared_ptr<const Program> program, bool publish) {
  Use(std::move(program));
  phase_ = Phase::kOpening;
  link_->Open(program_, publish,
              {.cooperative = cast_.options.cooperative,
               .tokens = true,
               .objective = cast_.options.objective});
}

bool Dialogue::Receive(PlannerLink::Clock::time_point deadline) {
  if (!is_waiting()) return false;
  link_->Poll(deadline, event_);
  if (event_.kind == PlannerLink::Event::Kind::kNone) return false;
  phase_ = Phase::kIdle;
  if (event_.kind == PlannerLink::Event::Kind::kOpened) {
    StartOver();
  } else if (event_.reply.error.empty()) {
    TakeReply(event_.reply);
  } else {
    Refuse("the planner refused a tick: " + event_.reply.error);
  }
  return true;
}

void Dialogue::Use(std::shared_ptr<const Program> program) {
  if (program == program_) return;
  program_ = std::move(program);
  cast_.vocabulary.Bind({program_, &DomainOf(*program_)});
  cast_.ReviseAll();
  evaluator_.SetProgram(program_);
}

void Dialogue::StartOver() {
  Use(event_.program);
  version_ = event_.version;
  numbering_ = nullptr;
  cast_.removed.clear();
  for (Actor& actor : cast_.actors) {
    actor.known = false;
    if (actor.life != Actor::Life::kGone) cast_.Note(actor, Actor::kEverything);
  }
}

// The match has missed changes, so only a new one will do.
void Dialogue::Refuse(const std::string& why) {
  phase_ = Phase::kRefused;
  refusal_ = absl::FailedPreconditionError(why);
  cast_.Report(refusal_);
}

void Dialogue::TakeReply(const wire::TickReply& reply) {
  unsettled_ = reply.unsettled;
  const std::vector<Actor*> were_held = std::exchange(held_, {});
  for (Actor* actor : were_held) actor->held = false;
  for (std::size_t i = 0; i < reply.agents.size(); ++i) {
    const auto index = static_cast<std::size_t>(reply.agents[i]);
    if (index >= cast_.actors.size()) continue;
    Actor& actor = cast_.actors[index];
    if (!actor.known || actor.life != Actor::Life::kPresent) continue;
    if (!TakeUpdate(actor, reply, i)) return Refuse("the planner sent a malformed plan");
  }
  // An agent whose sensed values are on their way has yet to get its answer.
  for (Actor* actor : were_held) {
    if (!actor->sensed.empty() && !std::exchange(actor->held, true)) held_.push_back(actor);
  }
}

bool Dialogue::TakeUpdate(Actor& actor, const wire::TickReply& reply, std::size_t update) {
  const Result result = reply.results[update];
  actor.unsensed = false;
  if (reply.plans[update] != 0) {
    if (!offer_.Read(cast_.vocabulary, *numbering_, reply, update)) return false;
    if (TakePlan(actor, result)) Announce(actor, result);
  } else if (result.outcome == Outcome::kNeedsFacts) {
    actor.unsensed = !evaluator_.Sense(actor, *numbering_, result.missing, actor.sensed);
    if (actor.unsensed) actor.sensed.clear();
    if (!actor.sensed.empty()) cast_.Note(actor, Actor::kValues);
  } else if (result.outcome != Outcome::kKept) {
    Announce(actor, result);
  } else if (result.reason != Reason::kDone) {
    actor.stalled = false;
  } else if ((actor.news & Actor::kTasks) != 0) {
    actor.again = true;
  } else if (!actor.done) {
    actor.done = true;
    Announce(actor, result);
  }
  return true;
}

bool Dialogue::TakePlan(Actor& actor, const Result& result) {
  if (!offer_.CatchUpWith(cast_.vocabulary, actor.plan)) {
    // The steps that it has finished are news, and telling of them declines the plan.
    actor.held = true;
    held_.push_back(&actor);
    return false;
  }
  offer_.TakeRunningSteps(cast_.vocabulary, actor.plan);
  std::swap(actor.plan, offer_);
  const bool under_way =
      actor.plan.size() > 0 && actor.plan.step(0).state == AgentPlan::State::kRunning;
  if (under_way != result.continues) cast_.Note(actor, Actor::kProgress);
  cast_.Wake(actor);
  stepper_.StopAll(actor, offer_, StopCause::kReplaced);
  return true;
}

void Dialogue::Announce(Actor& actor, const Result& result) {
  const bool succeeded = result.outcome == Outcome::kFound || result.outcome == Outcome::kKept;
  actor.stalled = !succeeded && (actor.news & Actor::kTasks) == 0;
  if (result.outcome == Outcome::kError) cast_.Report(actor, result.message);
  if (const std::shared_ptr<Observer> observer = observer_; observer != nullptr && *observer) {
    (*observer)({actor.id, result.outcome, result.reason, result.message});
  }
}

}  // namespace htn::client
