#include "planner/match/stepper.h"

#include <algorithm>
#include <utility>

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

// Starting a step would start a long look again, which could then never end.
bool IsHeld(const Actor& actor) {
  return actor.is_held ||
         (!actor.live().schedule.is_answered && Replanner::IsThinking(actor.live()));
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
      DropAlongside(*actor, StopCause::kRemoved);
    }
    cast_.Remove(gone);
  }
}

void Stepper::SortBusy() {
  std::vector<std::uint32_t>& busy = cast_.busy;
  const auto woken = std::ranges::is_sorted_until(busy);
  std::sort(woken, busy.end());
  std::ranges::inplace_merge(busy, woken);
}

// For a loop over them all, whose next actors it starts to fetch.
inline Actor& Stepper::BusyActor(std::size_t place, Actor::Part part) {
  constexpr std::size_t kAhead = 12;
  if (place + kAhead < cast_.busy.size()) cast_.actors[cast_.busy[place + kAhead]].Prefetch(part);
  return cast_.actors[cast_.busy[place]];
}

void Stepper::NoticeChanges(Actor& actor) {
  if (std::exchange(actor.removals_seen, cast_.removals) != cast_.removals &&
      actor.live().TakeSweep()) {
    actor.must_judge = true;
    cast_.Doubt(actor);
  }
  if (actor.steps_read_world && actor.step_reads.Overlaps(actor.domain->world().changes.for_steps))
    cast_.Doubt(actor);
}

void Stepper::StopBrokenSteps() {
  do {
    has_consequences_ = false;
    JudgeDoubtedRuns();
  } while (has_consequences_);
}

void Stepper::JudgeDoubtedRuns() {
  const auto has_changed = [](const auto& domain) {
    return !domain->world().changes.for_steps.empty();
  };
  std::vector<Actor*> in_doubt;
  if (std::exchange(removals_seen_, cast_.removals) != cast_.removals || cast_.has_doubts ||
      (steps_read_world_ && std::ranges::any_of(cast_.domains, has_changed))) {
    SortBusy();
    steps_read_world_ = false;
    for (std::size_t i = 0; i < cast_.busy.size(); ++i) {
      Actor& actor = BusyActor(i, Actor::Part::kDoubts);
      NoticeChanges(actor);
      steps_read_world_ |= actor.steps_read_world;
      if (actor.doubts_runs && (actor.must_judge || actor.has_step_reads))
        in_doubt.push_back(&actor);
    }
  }
  cast_.has_doubts = false;
  for (const auto& domain : cast_.domains) domain->world().changes.for_steps = {};
  for (std::size_t i = 0; i < in_doubt.size(); ++i) {
    constexpr std::size_t kAhead = 4;
    if (i + kAhead < in_doubt.size()) in_doubt[i + kAhead]->Prefetch(Actor::Part::kConditions);
    Actor* const actor = in_doubt[i];
    JudgeRuns(*actor);
    if (!has_consequences_) continue;
    // Now anyone after it may be in doubt.
    const auto next = std::ranges::find(cast_.busy, actor->id.index) + 1;
    for (const std::uint32_t index : std::vector(next, cast_.busy.end())) {
      Actor& later = cast_.actors[index];
      NoticeChanges(later);
      if (later.doubts_runs) JudgeRuns(later);
    }
    return;
  }
}

void Stepper::JudgeRuns(Actor& actor) {
  if (std::exchange(actor.has_step_reads, false)) actor.step_reads = {};
  actor.steps_read_world = false;
  actor.doubts_runs = false;
  actor.doubts_ready = true;
  // Watching a run that has conditions sets this again.
  if (!std::exchange(actor.must_judge, false)) return;
  for (const int position : RunningSteps(actor)) {
    if (!actor.is_present()) return;
    Verdict verdict = Watch(actor, *FindRun(actor, position));
    if (verdict == Verdict::kHolds) continue;
    has_consequences_ |= verdict == Verdict::kReached || !actor.plan().extras.empty();
    if (verdict == Verdict::kReached && !ApplyEffects(actor, *FindRun(actor, position)))
      verdict = Verdict::kError;
    if (verdict == Verdict::kReached) {
      const Run run = TakeRun(actor, position);
      Succeed(actor, run);
      Stop(actor, run, StopCause::kReached);
    } else {
      Abort(actor, position, CauseOf(verdict),
            verdict == Verdict::kError ? Next::kFailed : Next::kBroken);
    }
  }
  if (actor.alongside.empty() || !actor.is_present()) return;
  DropAlongside(actor, StopCause::kMethodEnded);
  for (SideRun& side : actor.alongside) JudgeAlongside(actor, side);
}

bool Stepper::TakeQuickSteps() {
  if (cast_.maybe_quick.empty()) return false;
  cast_.replanner.UpdateHolds();
  std::vector<AgentId> ids = std::exchange(cast_.maybe_quick, {});
  std::sort(ids.begin(), ids.end());
  bool has_taken = false;
  for (const AgentId id : ids) {
    Actor* const actor = cast_.Find(id);
    if (actor == nullptr) continue;
    has_taken |= actor->is_present() && !IsHeld(*actor) && TakeQuickStep(*actor);
    // Another agent's step may yet make a step that is ready a quick one.
    const bool has_ready_step = !ReadySteps(actor->plan(), actor->progress()).empty();
    actor->may_be_quick = has_ready_step;
    if (has_ready_step) cast_.maybe_quick.push_back(id);
  }
  return has_taken;
}

bool Stepper::TakeQuickStep(Actor& actor) {
  const Progress before = actor.progress();
  for (const int position : ReadySteps(actor.plan(), before)) {
    Start(actor, position, /*only_if_quick=*/true);
    if (actor.progress() == before) continue;
    cast_.Doubt(actor);
    if (actor.is_present()) DropAlongside(actor, StopCause::kMethodEnded);
    return true;
  }
  return false;
}

std::vector<AgentId> Stepper::Advance(Time elapsed) {
  while (TakeQuickSteps()) {  // Those that no planner has had the time to judge in between.
  }
  cast_.now = std::min(cast_.now + elapsed, kForever);
  cast_.replanner.SetTime(cast_.now);
  SortBusy();
  std::vector<AgentId> idle;
  std::size_t kept = 0;
  for (std::size_t i = 0; i < cast_.busy.size(); ++i) {
    Actor& actor = BusyActor(i, Actor::Part::kRuns);
    AdvanceActor(actor, elapsed);
    if (!actor.alongside.empty()) AdvanceAlongside(actor, elapsed);
    if (actor.has_work()) {
      cast_.busy[kept++] = actor.id.index;
    } else {
      actor.is_busy = false;
      idle.push_back(actor.id);
    }
  }
  cast_.busy.resize(kept);
  ++cast_.tick;
  Dismiss();
  cast_.replanner.UpdateHolds();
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
  if (actor.is_team || actor.runs.empty()) return AdvanceAll(actor, elapsed);
  NoticeChanges(actor);
  if (actor.doubts_runs) JudgeRuns(actor);
  if (!actor.runs.empty() && actor.is_present()) AdvanceRun(actor, actor.runs.front(), elapsed);
  actor.doubts_ready = true;
}

void Stepper::AdvanceRun(Actor& actor, Run& run, Time elapsed) {
  if (run.Age(elapsed)) return Abort(actor, run.position, StopCause::kTimedOut, Next::kFailed);
  const StepStatus status = CallGame(actor, run);
  if (status == StepStatus::kRunning) return;
  const Run ended = TakeRun(actor, run.position);
  status == StepStatus::kSucceeded ? Succeed(actor, ended) : End(actor, ended, Next::kFailed);
}

// The steps that are under way, and those that may start.
void Stepper::AdvanceAll(Actor& actor, Time elapsed) {
  // A step that ends now lets the next one start a tick later, once the game's sensors have caught
  // up with it.
  Positions due = RunningSteps(actor);
  NoticeChanges(actor);
  const Progress before = actor.progress();
  if (actor.doubts_runs) JudgeRuns(actor);
  Positions ready;
  const bool is_held = IsHeld(actor);
  if (!is_held && actor.progress() == before) ready = ReadySteps(actor.plan(), before);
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
      AdvanceRun(actor, *run, elapsed);
    } else if (!actor.progress().has_ended() && !actor.progress().Has(position) &&
               (is_tried || actor.doubts_ready)) {
      if (!std::exchange(is_tried, true)) actor.is_blocked = false;
      Start(actor, position, /*only_if_quick=*/false);
    }
  }
  if (actor.is_blocked) cast_.replanner.Hurry(actor.live());
  // Only an agent that has stood still knows that its blocked steps are blocked still.
  actor.doubts_ready = is_held || actor.quick_tick == cast_.tick || actor.progress() != before ||
                       !actor.runs.empty();
}

void Stepper::Start(Actor& actor, int position, bool only_if_quick) {
  Run run{.position = position,
          .call = GameCallAt(actor, position),
          .place = actor.plan().PlaceOf(position)};
  const Action* const action =
      run.call.front() == kPause ? nullptr : actor.domain->FindAction(run.call.front());
  if (only_if_quick &&
      (action == nullptr || !(action->instant || action->optional || !action->until.empty())))
    return;
  const Verdict verdict = actor.bars.Has(run.call) ? Verdict::kFalse : CanStart(actor, run);
  if (!actor.is_present()) return;
  const bool is_left_out = verdict == Verdict::kFalse && action != nullptr && action->optional;
  if (is_left_out || verdict == Verdict::kReached ||
      (verdict == Verdict::kHolds && action->instant)) {
    // One plan after another could otherwise be finished, and the tick would never end.
    if (!actor.is_past_start && std::exchange(actor.quick_tick, cast_.tick) == cast_.tick) return;
  } else if (only_if_quick) {
    return;
  }
  if (verdict == Verdict::kError) return End(actor, run, Next::kFailed);
  if (is_left_out) return End(actor, run, Next::kBroken);
  // The planner sees the same, and will answer. Or it is counting on another agent's step.
  if (verdict == Verdict::kFalse || verdict == Verdict::kLost) {
    actor.is_blocked = true;
    return;
  }
  if (verdict == Verdict::kReached)
    return ApplyEffects(actor, run) ? Succeed(actor, run) : End(actor, run, Next::kFailed);
  actor.runs.push_back(std::move(run));
  cast_.SetProgress(actor, AfterStart(actor.progress(), position));
  AddAlongside(actor);
  AdvanceRun(actor, actor.runs.back(), Time{0});
}

void Stepper::Abort(Actor& actor, int position, StopCause cause, Next how) {
  const Run run = TakeRun(actor, position);
  End(actor, run, how);
  Stop(actor, run, cause);
}

void Stepper::Succeed(Actor& actor, const Run& run) {
  if (actor.bars.Succeed(run.call)) cast_.TakeBars(actor);
  cast_.SetProgress(actor, AfterSuccess(actor.progress(), run.position));
  NoteEnd(actor);
}

// The plan goes on without an optional step, unless that has lost an object.
void Stepper::End(Actor& actor, const Run& run, Next how) {
  if (how == Next::kFailed) Bar(actor, run);
  const bool is_optional =
      Exists(actor, run.call) && actor.domain->FindAction(run.call.front())->optional;
  actor.failed_step = run.position;
  cast_.SetProgress(actor, is_optional ? AfterSuccess(actor.progress(), run.position)
                                       : AfterEnd(actor.progress(), run.position, how));
  NoteEnd(actor);
}

// The step's methods may have ended with it.
void Stepper::NoteEnd(Actor& actor) {
  cast_.replanner.UpdateHolds();
  if (!actor.alongside.empty()) {
    actor.must_judge = true;
    cast_.Doubt(actor);
  }
  MarkSensesStale(cast_, actor, kStaleUsual);
}

void Stepper::Bar(Actor& actor, const Run& run) {
  Time first = ToTime(cast_.setting.options.first_backoff);
  Time longest = ToTime(cast_.setting.options.longest_backoff);
  if (Describe(actor, run).declaration->retry_after &&
      Evaluate(actor, ActionPart::kRetry, run) == Verdict::kHolds) {
    first = longest = ToTime(client::Seconds(actor.domain->world().search().result().value));
  }
  if (std::min(first, longest) == Time{0}) return;
  cast_.SetAlarm(actor, actor.bars.Fail(run.call, cast_.now, first, longest));
  cast_.TakeBars(actor);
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
      same->place = actor.plan().PlaceOf(position);
      progress = AfterStart(progress, position);
    }
  }
  actor.failed_step = -1;
  actor.asked = {};
  actor.is_blocked = false;
  cast_.SetProgress(actor, progress);
  AddAlongside(actor);
  cast_.MakeBusy(actor);
  const LiveAgent& live = actor.live();
  if (Rests(actor.plan(), live.repeats() && !live.calls().empty()))
    cast_.resting.push_back(actor.id);
  return FindRun(actor, Run::kDropped) != nullptr || !actor.alongside.empty();
}

void Stepper::StopDropped(Actor& actor) {
  while (FindRun(actor, Run::kDropped) != nullptr) {
    const Run run = TakeRun(actor, Run::kDropped);
    Stop(actor, run, Exists(actor, run.call) ? StopCause::kReplaced : StopCause::kRemoved);
  }
  if (actor.is_present()) DropAlongside(actor, StopCause::kReplaced);
}

void Stepper::RingAlarms() {
  std::vector<Actor*> put_off;
  for (; !cast_.alarms.empty() && cast_.alarms.top().first <= cast_.now; cast_.alarms.pop()) {
    Actor& actor = cast_.actors[cast_.alarms.top().second];
    if (!actor.is_present()) continue;
    if (actor.poll_at != Time{0} && actor.poll_at <= cast_.now + kPollLead) {
      if ((actor.stale_senses & kStalePolled) == 0) actor.polled_from = actor.poll_at;
      actor.poll_at = Time{0};
      MarkSensesStale(cast_, actor, kStalePolled);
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
