#include "planner/match/stepper.h"

#include <algorithm>
#include <utility>

#include "planner/base/text.h"
#include "planner/match/sensing.h"
#include "planner/match/step_progress.h"

namespace htn::match {
namespace {

using client::StepStatus;
using client::StopCause;
using Next = Progress::Next;

// Null if the step is not under way.
Run* FindRun(Actor& actor, int position) {
  const auto found = std::ranges::find(actor.runs, position, &Run::position);
  return found == actor.runs.end() ? nullptr : &*found;
}

Run TakeRun(Actor& actor, int position) {
  Run* const place = FindRun(actor, position);
  Run run = std::move(*place);
  actor.runs.erase(place);
  return run;
}

Positions RunningSteps(const Actor& actor) {
  Positions positions;
  for (const Run& run : actor.runs) positions.push_back(run.position);
  std::ranges::sort(positions);
  return positions;
}

ShortList GameCallAt(const Actor& actor, int position) {
  const Words step = StepAt(actor.domain->domain(), actor.plan(), position);
  ShortList call(step.begin(), step.end());
  actor.domain->DecodeCalls(call);
  return call;
}

bool Exists(const Actor& actor, Words call) {
  return call.front() != kPause &&
         actor.domain->EncodeCall(ShortList(call.begin(), call.end()).data());
}

}  // namespace

void Stepper::Dismiss() {
  while (!cast_.leaving.empty()) {
    std::vector<Actor*> gone = std::exchange(cast_.leaving, {});
    std::ranges::sort(gone, {}, [](const Actor* actor) { return actor->id.index; });
    for (Actor* actor : gone) {
      for (const int position : RunningSteps(*actor)) {
        Stop(*actor, TakeRun(*actor, position), StopCause::kRemoved);
      }
    }
    cast_.Remove(gone);
  }
}

void Stepper::SortBusy() {
  std::vector<Actor*>& busy = cast_.busy;
  const auto index = [](const Actor* actor) { return actor->id.index; };
  const auto woken = std::ranges::is_sorted_until(busy, {}, index);
  std::ranges::sort(woken, busy.end(), {}, index);
  std::ranges::inplace_merge(busy, woken, {}, index);
}

void Stepper::NoticeChanges(Actor& actor) {
  if (std::exchange(actor.removals_seen, cast_.removals) != cast_.removals ||
      actor.step_reads.Overlaps(actor.domain->world().changes.for_steps)) {
    actor.Doubt();
  }
}

void Stepper::StopBrokenSteps() {
  SortBusy();
  std::vector<Actor*> in_doubt;
  for (Actor* actor : cast_.busy) {
    NoticeChanges(*actor);
    if (actor->doubts_runs) in_doubt.push_back(actor);
  }
  for (const auto& domain : cast_.domains) domain->world().changes.for_steps = {};
  for (Actor* actor : in_doubt) JudgeRuns(*actor);
}

void Stepper::JudgeRuns(Actor& actor) {
  actor.step_reads = {};
  actor.doubts_runs = false;
  actor.doubts_ready = true;
  for (const int position : RunningSteps(actor)) {
    if (!actor.is_present()) return;
    const ShortList& call = FindRun(actor, position)->call;
    Verdict verdict = Exists(actor, call) ? Verdict::kHolds : Verdict::kLost;
    if (verdict == Verdict::kHolds &&
        !actor.domain->FindAction(call.front())->holds_while.empty()) {
      verdict = Evaluate(actor, ActionPart::kWatch, call);
    }
    if (verdict == Verdict::kHolds) continue;
    Abort(actor, position, verdict == Verdict::kLost ? StopCause::kRemoved : StopCause::kBroken,
          verdict == Verdict::kError ? Next::kFailed : Next::kBroken);
  }
}

std::vector<AgentId> Stepper::Advance(Time elapsed) {
  cast_.now = std::min(cast_.now + elapsed, kForever);
  SortBusy();
  std::vector<AgentId> idle;
  std::size_t kept = 0;
  for (Actor* actor : cast_.busy) {
    AdvanceActor(*actor, elapsed);
    actor->is_busy = actor->has_work();
    if (actor->is_busy) {
      cast_.busy[kept++] = actor;
    } else {
      idle.push_back(actor->id);
    }
  }
  cast_.busy.resize(kept);
  Dismiss();
  RingAlarms();
  for (const AgentId id : std::exchange(cast_.resting, {})) {
    Actor* const actor = cast_.Find(id);
    if (actor == nullptr) continue;
    cast_.replanner.Restart(actor->live());
    cast_.Note(*actor, Actor::kProgress);
  }
  return idle;
}

void Stepper::AdvanceActor(Actor& actor, Time elapsed) {
  // A step that ends now lets the next one start a tick later, once the game's sensors have caught
  // up with it.
  Positions due = RunningSteps(actor);
  NoticeChanges(actor);
  if (actor.doubts_runs) JudgeRuns(actor);
  const Progress before = actor.progress();
  Positions ready;
  // Starting a step would start a long look again, which could then never end.
  const bool is_held =
      actor.is_held || (!actor.live().schedule.is_answered && Replanner::IsThinking(actor.live()));
  if (!is_held) ready = ReadySteps(actor.plan(), before);
  if (!ready.empty()) {
    due.insert(due.end(), ready.begin(), ready.end());
    std::ranges::sort(due);
  }
  bool is_tried = false;
  for (const int position : due) {
    if (position != due.front()) {  // A team mate's step may have changed what this one reads.
      NoticeChanges(actor);
      if (actor.doubts_runs && FindRun(actor, position) != nullptr) JudgeRuns(actor);
    }
    if (!actor.is_present()) return;
    if (Run* const run = FindRun(actor, position)) {
      if (run->is_known) run->elapsed = std::min(run->elapsed + elapsed, kForever);
      if (run->is_known && run->elapsed >= run->timeout && run->timeout < kForever) {
        Abort(actor, position, StopCause::kTimedOut, Next::kFailed);
      } else {
        CallBack(actor, position);
      }
    } else if (!actor.progress().has_ended() && (is_tried || actor.doubts_ready)) {
      if (!std::exchange(is_tried, true)) actor.is_blocked = false;
      Start(actor, position);
    }
  }
  if (actor.is_blocked) cast_.replanner.Hurry(actor.live());
  // Only an agent that has stood still knows that its blocked steps are blocked still.
  actor.doubts_ready = is_held || actor.progress() != before || !actor.runs.empty();
}

void Stepper::Start(Actor& actor, int position) {
  const ShortList call = GameCallAt(actor, position);
  const Action* const action =
      Exists(actor, call) ? actor.domain->FindAction(call.front()) : nullptr;
  Verdict verdict = action == nullptr || actor.bars.Has(call) ? Verdict::kFalse : Verdict::kHolds;
  if (verdict == Verdict::kHolds && !cast_.setting.game.CanRun(call.front())) {
    cast_.Report(actor, Cat("the action ", Cite(action->name), " is not bound; call BindAction"));
    verdict = Verdict::kError;
  }
  if (verdict == Verdict::kHolds && !action->when.empty()) {
    verdict = Evaluate(actor, ActionPart::kWhen, call);
  }
  Time timeout = kForever;
  if (verdict == Verdict::kHolds && (!action->holds_while.empty() || action->timeout)) {
    verdict = Evaluate(actor, ActionPart::kWatch, call);
    timeout = ToTime(client::Seconds(actor.domain->world().search().result().value));
  }
  if (verdict == Verdict::kError) return End(actor, position, call, Next::kFailed);
  // The planner sees the same, and will answer. Or it is counting on another agent's step.
  if (verdict != Verdict::kHolds || !actor.is_present()) {
    actor.is_blocked = true;
    return;
  }
  actor.runs.push_back({.position = position, .call = call, .timeout = timeout});
  cast_.SetProgress(actor, AfterStart(actor.progress(), position));
  CallBack(actor, position);
}

void Stepper::CallBack(Actor& actor, int position) {
  Run& run = *FindRun(actor, position);
  const bool starting = !std::exchange(run.is_known, true);
  if (starting) run.number = ++cast_.last_run;
  Game& game = cast_.setting.game;
  ActiveStep step = Describe(actor, run);
  step.starting = starting;
  if (starting && !game.CanRun(run.call.front())) {  // It comes from a save.
    cast_.Report(
        actor, Cat("the action ", Cite(step.declaration->name), " is not bound; call BindAction"));
    return End(actor, position, TakeRun(actor, position).call, Next::kFailed);
  }
  cast_.in_action = true;
  const StepStatus status = game.Run(run.call.front(), step);
  const bool succeeded = status == StepStatus::kSucceeded && ApplyEffects(actor, run.call);
  cast_.in_action = false;
  cast_.CollectObjects();
  if (status == StepStatus::kRunning) return;
  const ShortList call = TakeRun(actor, position).call;
  if (!succeeded) return End(actor, position, call, Next::kFailed);
  if (actor.bars.Succeed(call)) cast_.TakeBars(actor);
  cast_.SetProgress(actor, AfterSuccess(actor.progress(), position));
  MarkSensesStale(cast_, actor);
}

void Stepper::Abort(Actor& actor, int position, StopCause cause, Next how) {
  const Run run = TakeRun(actor, position);
  End(actor, position, run.call, how);
  Stop(actor, run, cause);
}

void Stepper::End(Actor& actor, int position, const ShortList& call, Next how) {
  const Time first = ToTime(cast_.setting.options.first_backoff);
  const Time longest = ToTime(cast_.setting.options.longest_backoff);
  if (how == Next::kFailed && std::min(first, longest) > Time{0}) {
    cast_.SetAlarm(actor, actor.bars.Fail(call, cast_.now, first, longest));
    cast_.TakeBars(actor);
  }
  actor.failed_step = position;
  cast_.SetProgress(actor, AfterEnd(actor.progress(), position, how));
  MarkSensesStale(cast_, actor);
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

bool Stepper::TakePlan(Actor& actor, Progress progress) {
  std::ranges::stable_sort(actor.runs, {}, &Run::position);
  for (Run& run : actor.runs) run.position = Run::kDropped;
  if (!actor.runs.empty()) {
    for (const int position : ReadySteps(actor.plan(), progress)) {
      const ShortList call = GameCallAt(actor, position);
      const auto same = std::ranges::find_if(actor.runs, [&](const Run& run) {
        return run.position == Run::kDropped && run.call == call;
      });
      if (same == actor.runs.end()) continue;
      same->position = position;
      progress = AfterStart(progress, position);
    }
  }
  actor.failed_step = -1;
  actor.asked = {};
  actor.is_blocked = false;
  cast_.SetProgress(actor, progress);
  cast_.MakeBusy(actor);
  const LiveAgent& live = actor.live();
  if (Rests(actor.plan(), live.repeats() && !live.calls().empty()))
    cast_.resting.push_back(actor.id);
  return FindRun(actor, Run::kDropped) != nullptr;
}

void Stepper::StopDropped(Actor& actor) {
  while (FindRun(actor, Run::kDropped) != nullptr) {
    const Run run = TakeRun(actor, Run::kDropped);
    Stop(actor, run, Exists(actor, run.call) ? StopCause::kReplaced : StopCause::kRemoved);
  }
}

// After `kHolds`, the result is still in the domain's search.
Stepper::Verdict Stepper::Evaluate(Actor& actor, ActionPart part, const ShortList& call) {
  while (true) {
    ShortList step = call;
    if (!actor.domain->EncodeCall(step.data())) return Verdict::kLost;
    Search& search = actor.domain->world().search();
    const Result& result = search.RunPart(part, actor.live().Ask(scratch_), step);
    if (part != ActionPart::kEffect) actor.step_reads |= search.reads_so_far();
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

bool Stepper::ApplyEffects(Actor& actor, const ShortList& call) {
  MatchDomain& domain = *actor.domain;
  if (domain.FindAction(call.front())->effects.empty()) return true;
  if (Evaluate(actor, ActionPart::kEffect, call) != Verdict::kHolds) return false;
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

void Stepper::RingAlarms() {
  std::vector<Actor*> put_off;
  for (; !cast_.alarms.empty() && cast_.alarms.top().first <= cast_.now; cast_.alarms.pop()) {
    Actor& actor = cast_.actors[cast_.alarms.top().second];
    if (!actor.is_present()) continue;
    if (actor.poll_at != Time{0} && actor.poll_at <= cast_.now) {
      actor.poll_at = Time{0};
      MarkSensesStale(cast_, actor);
    }
    // A bar stands at least until the planner has answered the failure.
    if (actor.progress().next == Next::kFailed) {
      put_off.push_back(&actor);
    } else if (actor.bars.End(cast_.now)) {
      cast_.TakeBars(actor);
    }
  }
  std::ranges::sort(put_off);
  put_off.erase(std::unique(put_off.begin(), put_off.end()), put_off.end());
  for (const Actor* actor : put_off) cast_.SetAlarm(*actor, cast_.now);
}

}  // namespace htn::match
