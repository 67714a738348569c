#include "planner/match/director.h"

#include <algorithm>
#include <utility>

#include "planner/match/sensing.h"

namespace htn::match {
namespace {

constexpr int kMostNewPlans = 8;  // For one agent in one settling.
constexpr int kMostTurns = 16;    // Of planning, and of the game's answers to what that changed.

}  // namespace

void Director::BeginSettling() {
  ++settling_;
  is_restless_ = false;
}

void Director::Prepare(bool senses_stay_stale) {
  stepper_.Dismiss();
  cast_.replanner.UpdateHolds();
  RefreshSenses(cast_, senses_stay_stale);
  stepper_.StopBrokenSteps();
  // A step that ends makes its agent's senses stale.
  if (!senses_stay_stale) RefreshSenses(cast_, false);
  stepper_.Dismiss();
}

bool Director::Settle(std::int64_t steps, std::int64_t long_steps,
                      absl::FunctionRef<bool()> has_time) {
  Replanner& replanner = cast_.replanner;
  const auto hear = [this](LiveAgent& agent, LiveAgent::News news, const Result& result) {
    Actor& actor = cast_.actors[agent.id()];
    news == LiveAgent::News::kPlan ? HearOfPlan(actor, result, {}) : HearOther(actor, result);
  };
  const auto make_passes = [&] {
    while (!is_restless_) {
      const std::int64_t before = replanner.steps_left();
      replanner.BeginPass(/*lockstep=*/true);
      replanner.AdvancePass(Replanner::kUnlimited, hear);
      if (replanner.steps_left() == before) break;
      AnswerQuestions();
      stepper_.Dismiss();
      if (!has_time()) break;
    }
  };
  const auto advance_long_searches = [&] {
    replanner.AdvanceLongSearches(std::clamp(replanner.steps_left(), std::int64_t{1}, long_steps),
                                  hear);
    AnswerQuestions();
  };
  ++cast_.planned_ticks;
  replanner.BeginTick(steps);
  for (int turn = 0; turn < kMostTurns; ++turn) {
    Prepare();
    make_passes();
    if (turn == 0) advance_long_searches();
    // Without a budget nothing is announced until all have their answers, as in a remote `Sync`.
    while (steps == Replanner::kUnlimited && !is_restless_ && has_time()) {
      make_passes();
      if (!replanner.has_long_searches()) break;
      advance_long_searches();
    }
    if (Announce()) continue;
    if (!TakeQuickSteps()) break;
    turn = 0;  // A tick has only so many of those.
  }
  replanner.Wake();
  return is_restless_ || (!replanner.has_due_agents() && !replanner.has_long_searches());
}

bool Director::TakeQuickSteps() {
  if (is_restless_) GoOnWithoutReply();
  return stepper_.TakeQuickSteps();
}

// The agent holds the new plan already. `progress` has the steps of it that have succeeded.
void Director::HearOfPlan(Actor& actor, const Result& result, Progress progress) {
  if (std::exchange(actor.settling, settling_) != settling_) actor.new_plans = 0;
  // A stalled agent is told so again after a load or a lost stream, which must change nothing.
  if (result.reason != Reason::kStalled || result.outcome == Outcome::kFound) {
    ++actor.new_plans;
    actor.is_past_start = false;
  }
  is_restless_ |= actor.new_plans >= kMostNewPlans;
  if (stepper_.TakePlan(actor, progress)) with_dropped_steps_.push_back(actor.id);
  const bool had_no_tasks = actor.is_told_done && actor.live().calls().empty();
  const bool stays_stalled = result.reason == Reason::kStalled && actor.trouble == result.outcome;
  if (!had_no_tasks && !stays_stalled) Tell(actor, result);
}

void Director::HearOther(Actor& actor, const Result& result) {
  if (result.outcome == Outcome::kNeedsFacts) {
    Question& question =
        questions_.emplace_back(Question{actor.id, {result.missing.begin(), result.missing.end()}});
    actor.domain->DecodeEntries(question.entries);
  } else if (result.outcome != Outcome::kKept) {
    if (actor.trouble != result.outcome) Tell(actor, result);
  } else if (result.reason != Reason::kDone) {
    actor.trouble.reset();
  } else {
    NoteIfDone(actor);
  }
}

void Director::NoteIfDone(Actor& actor) {
  actor.live().Sweep();
  if (!actor.live().IsDone() || std::exchange(actor.is_told_done, true)) return;
  Tell(actor, {.outcome = Outcome::kKept, .reason = Reason::kDone});
}

void Director::Tell(Actor& actor, const Result& result) {
  const bool is_well = result.outcome == Outcome::kFound || result.outcome == Outcome::kKept;
  actor.trouble = is_well ? std::nullopt : std::optional(result.outcome);
  if (result.outcome == Outcome::kError) cast_.Report(actor, result.message);
  changes_.push_back({actor.id, result.outcome, result.reason, std::string(result.message)});
}

void Director::AnswerQuestions() {
  std::ranges::stable_sort(questions_, std::less<>(), &Question::agent);
  for (const Question& question : std::exchange(questions_, {})) {
    Actor* const actor = cast_.Find(question.agent);
    if (actor != nullptr && actor->is_present()) Sense(cast_, *actor, question.entries);
  }
}

bool Director::Announce() {
  if (with_dropped_steps_.empty() && changes_.empty()) return false;
  std::sort(with_dropped_steps_.begin(), with_dropped_steps_.end());
  for (const AgentId id : std::exchange(with_dropped_steps_, {})) {
    if (Actor* const actor = cast_.Find(id)) stepper_.StopDropped(*actor);
  }
  std::ranges::stable_sort(changes_, std::less<>(), &Change::agent);
  for (const Change& change : std::exchange(changes_, {})) {
    const Actor* const actor = cast_.Find(change.agent);
    if (actor == nullptr || !actor->is_present()) continue;
    cast_.setting.game.Announce({change.agent, change.outcome, change.reason, change.message});
  }
  return true;
}

}  // namespace htn::match
