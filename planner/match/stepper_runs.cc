// The parts of `Stepper` for one run of an action: its conditions, its callbacks and its effects.
#include <utility>

#include "planner/base/text.h"
#include "planner/match/sensing.h"
#include "planner/match/stepper.h"

namespace htn::match {

using client::StepStatus;
using client::StopCause;

bool Stepper::Exists(const Actor& actor, Words call) {
  return call.front() != kPause &&
         actor.domain->EncodeCall(ShortList(call.begin(), call.end()).data());
}

StopCause Stepper::CauseOf(Verdict verdict) {
  if (verdict == Verdict::kReached) return StopCause::kReached;
  return verdict == Verdict::kLost ? StopCause::kRemoved : StopCause::kBroken;
}

bool Stepper::IsBound(const Actor& actor, const Run& run) {
  const Action& action = *Describe(actor, run).declaration;
  if (action.instant || cast_.setting.game.CanRun(run.call.front())) return true;
  cast_.Report(actor, Cat("the action ", Cite(action.name), " is not bound; call BindAction"));
  return false;
}

// Also sets the run's timeout.
Stepper::Verdict Stepper::CanStart(Actor& actor, Run& run) {
  if (!Exists(actor, run.call)) return Verdict::kLost;
  if (!IsBound(actor, run)) return Verdict::kError;
  const Action& action = *actor.domain->FindAction(run.call.front());
  Verdict verdict = action.when.empty() ? Verdict::kHolds : Evaluate(actor, ActionPart::kWhen, run);
  if (verdict == Verdict::kHolds) verdict = Watch(actor, run);
  if (verdict != Verdict::kHolds || !action.timeout) return verdict;
  if (action.holds_while.empty()) verdict = Evaluate(actor, ActionPart::kWatch, run);
  run.timeout = ToTime(client::Seconds(actor.domain->world().search().result().value));
  return verdict;
}

Stepper::Verdict Stepper::Watch(Actor& actor, const Run& run) {
  if (!Exists(actor, run.call)) return Verdict::kLost;
  const Action& action = *actor.domain->FindAction(run.call.front());
  actor.must_judge |= !action.until.empty() || !action.holds_while.empty();
  if (!action.until.empty()) {
    const Verdict verdict = Evaluate(actor, ActionPart::kUntil, run);
    if (verdict != Verdict::kFalse) return verdict == Verdict::kHolds ? Verdict::kReached : verdict;
  }
  return action.holds_while.empty() ? Verdict::kHolds : Evaluate(actor, ActionPart::kWatch, run);
}

// Gives the run its turn, and applies its effects if it succeeds.
StepStatus Stepper::CallGame(Actor& actor, Run& run) {
  const bool starting = !std::exchange(run.is_known, true);
  if (starting) run.number = ++cast_.last_run;
  if (starting && !IsBound(actor, run)) return StepStatus::kFailed;  // It comes from a save.
  Game& game = cast_.setting.game;
  ActiveStep step = Describe(actor, run);
  step.starting = starting;
  const bool is_instant = step.declaration->instant;
  cast_.in_action = true;
  StepStatus status = is_instant && !game.CanRun(run.call.front())
                          ? StepStatus::kSucceeded
                          : game.Run(run.call.front(), step);
  if (is_instant && status == StepStatus::kRunning) status = StepStatus::kSucceeded;
  if (status == StepStatus::kSucceeded && !ApplyEffects(actor, run)) status = StepStatus::kFailed;
  cast_.in_action = false;
  cast_.CollectObjects();
  return status;
}

void Stepper::Stop(const Actor& actor, const Run& run, StopCause cause) {
  if (run.is_known) cast_.setting.game.Stop(run.call.front(), Describe(actor, run), cause);
}

ActiveStep Stepper::Describe(const Actor& actor, const Run& run) const {
  const Action* declaration = actor.domain->FindAction(run.call.front());
  if (declaration == nullptr) {
    declaration = cast_.setting.vocabulary.callees()[run.call.front()].latest.get();
  }
  return {.agent = actor.id,
          .run = run.number,
          .elapsed = run.elapsed,
          .declaration = declaration,
          .arguments = Words(run.call).subspan(1)};
}

// After `kHolds`, the result is still in the domain's search.
Stepper::Verdict Stepper::Evaluate(Actor& actor, ActionPart part, const Run& run) {
  while (true) {
    ShortList step = run.call;
    if (!actor.domain->EncodeCall(step.data())) return Verdict::kLost;
    Search& search = actor.domain->world().search();
    const bool is_condition = part != ActionPart::kEffect && part != ActionPart::kRetry;
    const Analysis& analysis = actor.domain->program()->analysis();
    const bool reads_world = !is_condition || analysis.callees[step.front()].conditions_read_world;
    const bool needs_holds = reads_world && analysis.has_holds;  // The plan has those.
    LiveAgent& live = actor.live();
    const Result& result = search.RunPart(
        part, needs_holds ? live.Ask(scratch_, cast_.now) : live.StateAlone(scratch_), step,
        run.place);
    if (is_condition) {
      actor.step_reads |= search.reads_so_far();
      actor.has_step_reads = true;
      actor.steps_read_world |= reads_world;
      steps_read_world_ |= reads_world;
    }
    if (result.outcome == Outcome::kFound) return Verdict::kHolds;
    if (result.outcome == Outcome::kNoPlan) return Verdict::kFalse;
    if (result.outcome != Outcome::kNeedsFacts) {
      cast_.Report(actor, result.message);
      return Verdict::kError;
    }
    std::vector<Word> entries(result.missing.begin(), result.missing.end());
    actor.domain->DecodeEntries(entries);
    if (!Sense(cast_, actor, entries)) return Verdict::kError;
  }
}

bool Stepper::ApplyEffects(Actor& actor, const Run& run) {
  MatchDomain& domain = *actor.domain;
  if (domain.FindAction(run.call.front())->effects.empty()) return true;
  if (Evaluate(actor, ActionPart::kEffect, run) != Verdict::kHolds) return false;
  const Words facts = domain.world().search().result().steps;
  effects_.assign(facts.begin(), facts.end());
  for (const FactView fact : FactList(domain.domain(), effects_)) {
    if (fact.variable().scope != Scope::kWorld) {
      cast_.SetFact(actor, fact.words);
      continue;
    }
    ShortList shared(fact.words.begin(), fact.words.end());
    domain.DecodeFacts(shared);
    cast_.ShareWorldFact(shared);
  }
  return true;
}

}  // namespace htn::match
