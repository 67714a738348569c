// The parts of `LiveAgent` that hold its plan and hear the planner's answers.
#include "planner/live/live_agent.h"

#include <algorithm>
#include <string>
#include <utility>

#include "planner/live/edited_whens.h"
#include "planner/search/plan_objects.h"

namespace htn {
namespace {

// An agent's places in its match's tables and lists, and the allocator's own words.
constexpr std::int64_t kOverheadBytes = 256;

// Of the unfinished steps: each word that is written, and what it becomes.
std::vector<Word> WritesLeft(const Domain& domain, const RunningPlan& plan, Progress progress) {
  std::vector<Word> words;
  for (Words rest = plan.writes; !rest.empty();) {
    const PlannedWrite write = PlannedWrite::Take(domain, rest);
    if (progress.Has(write.step)) continue;
    Append(words, write.word);
    words.insert(words.end(), {write.adds() ? write.before : 0, write.after});
  }
  return words;
}

}  // namespace

LiveAgent::LiveAgent(AgentId id, DomainWorld& world, std::uint64_t seed) : world_(&world), id_(id) {
  Enter(world, seed);
}

const LiveAgent::Plan* LiveAgent::Find(PlanNumber number) const {
  if (number == plan_->number) return plan_.get();
  static const Plan none;
  if (had_none_ && number == 0) return &none;
  return earlier_ && number == earlier_->number ? earlier_.get() : nullptr;
}

bool LiveAgent::IsDone() const {
  const RunningPlan* const plan = plan_->get();
  if (plan == nullptr) return calls_.empty();
  return IsComplete(*plan, plan_->progress) && (!repeat_ || calls_.empty()) &&
         !plan->ordered_again && plan->requested == calls_;
}

std::int64_t LiveAgent::FirstBytes(const Domain& domain) {
  return kOverheadBytes + static_cast<std::int64_t>(sizeof(LiveAgent) + sizeof(Plan) +
                                                    domain.default_values.size() * sizeof(Word));
}

std::int64_t LiveAgent::Remeasure() {
  std::int64_t bytes =
      FirstBytes(world_->domain()) + plan_->running.bytes() +
      static_cast<std::int64_t>((calls_.capacity() + bars_.capacity()) * sizeof(Word));
  bytes += static_cast<std::int64_t>(guard_.words.capacity() * sizeof(Word));
  if (earlier_) bytes += earlier_->bytes();
  if (tables_) bytes += tables_->bytes();
  if (sensed_) bytes += sensed_->bytes();
  if (message_) bytes += std::ssize(*message_);
  return bytes - std::exchange(measured_bytes_, bytes);
}

void LiveAgent::Carry(DomainWorld& world) {
  std::string token;
  for (Plan* plan : {plan_.get(), earlier_.get()}) {
    if (plan == nullptr || plan->number == 0) continue;
    token.clear();
    world_->tokens().Write(plan->running, token);
    // A plan that grew from a forged token need not read back. Then only its length is kept.
    const int steps = plan->running.step_count;
    absl::StatusOr<RunningPlan> read = world.tokens().Read(token);
    plan->running = read.ok() ? *std::move(read)
                              : RunningPlan{.steps = std::vector<Word>(steps, kPause),
                                            .step_count = steps,
                                            .abort_steps = steps,
                                            .outdated = true};
    plan->running.ForgetState();
  }
  DropGuard();
  named_count_ = kUnknown;
}

// Far quicker than `Carry`, and it keeps the guard. It does nothing and returns false if the agent
// names an object that is gone.
bool LiveAgent::RenumberPlans(const Renumbering& renumbering) {
  if (has_lost_ || !renumbering.keeps_order()) return false;
  absl::InlinedVector<Word*, 32> words;
  bool is_gone = false;
  const auto note = [&](Word& word) {
    const Word number = renumbering.Object(word);
    is_gone |= word != kNull && number <= kNull;
    if (number != word) words.push_back(&word);
  };
  for (Plan* plan : {plan_.get(), earlier_.get()}) {
    if (plan == nullptr) continue;
    ForEachPlannedObject(world_->domain(), plan->running, note);
    ForEachNotedObject(world_->domain(), plan->running, note);
  }
  if (has_guard() && !guard_.ForEachObject(*world_->program(), note)) DropGuard();
  if (is_gone) return false;
  for (Word* word : words) *word = renumbering.Object(*word);
  for (int i = 0; i < named_count_; ++i) {
    named_[i] = static_cast<std::int32_t>(renumbering.Object(named_[i]));
    is_gone |= named_[i] <= kNull;
  }
  if (is_gone) named_count_ = kUnknown;
  plan_->running.ForgetState();
  if (earlier_) earlier_->running.ForgetState();
  return true;
}

void LiveAgent::Restore(Plan plan) {
  *plan_ = std::move(plan);
  DropGuard();
  named_count_ = kUnknown;
  DropLostCalls(plan_->running.requested);
  last_number_ = std::max(last_number_, plan_->number);
  told_ = Told::kAllWell;
  TakeEarlierPlan();
}

void LiveAgent::ForgetEdits() { ForgetEditedWhens(plan_->running); }

void LiveAgent::LoseHolds() {
  std::erase_if(plan_->running.extras,
                [](const RunningPlan::Extra& extra) { return extra.kind == ExtraKind::kHold; });
  plan_->running.outdated = true;
}

bool LiveAgent::SetProgress(PlanNumber number, Progress progress) {
  const bool declines = number != plan_->number;
  if (declines) {
    if (std::exchange(had_none_, false)) earlier_ = std::make_unique<Plan>();
    std::swap(plan_, earlier_);
    told_ = Told::kAllWell;
  }
  return std::exchange(plan_->progress, progress) != progress || declines;
}

Agent LiveAgent::StateAlone(std::vector<Word>& scratch) {
  Sweep();
  Words facts = FactsOf(tables_);
  if (sensed_) {
    scratch.assign(facts.begin(), facts.end());
    Append(scratch, sensed_->facts());
    facts = scratch;
  }
  return {.values = values(), .facts = facts};
}

Agent LiveAgent::Ask(std::vector<Word>& scratch, Time now) {
  const Agent state = StateAlone(scratch);
  return {.values = state.values,
          .facts = state.facts,
          .calls = calls_,
          .seed = seed_,
          .running = plan_->get(),
          .progress = plan_->progress,
          .repeat = repeat_,
          .bars = bars_,
          .time = now};
}

LiveAgent::Told LiveAgent::Tells(const Result& result) {
  if (result.outcome == Outcome::kKept && result.reason == Reason::kDone) return Told::kDone;
  if (result.outcome == Outcome::kKept || result.outcome == Outcome::kFound) return Told::kAllWell;
  if (result.outcome == Outcome::kNeedsFacts) return Told::kNeedsFacts;
  return result.running == nullptr ? Told::kTrouble : Told::kStalled;
}

bool LiveAgent::IsToldAlready(const Result& result) const {
  const Told told = Tells(result);
  if (told != told_ || told == Told::kNeedsFacts) return false;
  return told < Told::kTrouble || (message_ ? *message_ == result.message : result.message.empty());
}

// The planner makes a stalled plan anew whenever it is asked. What its `on_abort` actions promise,
// and which of them wait for which, must not depend on when that was.
bool LiveAgent::IsNewPlan(const Result& result) const {
  if (result.running == nullptr) return false;
  const RunningPlan& fresh = *result.running;
  const RunningPlan& old = plan_->running;
  return result.reason != Reason::kStalled || !fresh.stalled || plan_->progress.has_ended() ||
         fresh.step_count != old.step_count - plan_->progress.finished || fresh.owed != old.owed ||
         !IsToldAlready(result) ||
         WritesLeft(world_->domain(), fresh, {}) !=
             WritesLeft(world_->domain(), old, plan_->progress);
}

LiveAgent::News LiveAgent::Hear(const Result& result, std::uint64_t tick,
                                std::vector<std::unique_ptr<Plan>>* spare) {
  const bool is_new_plan = IsNewPlan(result);
  const bool is_told = IsToldAlready(result);
  told_ = Tells(result);
  outcome_ = result.outcome;
  if (!is_told) {
    const bool has_message = told_ >= Told::kTrouble && !result.message.empty();
    message_ = has_message ? std::make_unique<std::string>(result.message) : nullptr;
  }

  // An error may come of a value that no decision reads: an invalid one, or a sum that overflows.
  SetReads(told_ == Told::kDone || result.reads == nullptr ? ReadSet() : *result.reads);
  if (result.outcome == Outcome::kError || result.reads == nullptr) reads_.AddEverything();
  if (result.outcome == Outcome::kKept) ForgetEdits();
  if (guard_state_ != GuardState::kNone) {
    const bool needs_context =
        !bars_.empty() || !plan_->running.bars.empty() || world_->program()->analysis().has_past;
    guard_state_ = needs_context ? GuardState::kNeedsContext : GuardState::kReady;
  }
  if (!is_new_plan) return is_told ? News::kNone : News::kOther;

  had_none_ = spare != nullptr && plan_->number == 0;
  if (spare != nullptr && !had_none_) {
    if (spare->empty()) spare->push_back(std::make_unique<Plan>());
    earlier_ = std::exchange(plan_, std::move(spare->back()));
    spare->pop_back();
  }
  named_count_ = kUnknown;
  plan_->number = ++last_number_;
  plan_->progress = {0, result.continues ? Progress::Next::kUnderWay : Progress::Next::kWaiting};
  plan_->running = *result.running;
  plan_->running.Trim();
  plan_->reason = result.reason;
  plan_->tick = tick;
  return News::kPlan;
}

void LiveAgent::PrefetchPlan() const {
  Prefetch(plan_.get(), sizeof(Plan));
  Prefetch(std::span(calls_));
  PrefetchValues();
}

void LiveAgent::PrefetchPlanParts() const {
  const RunningPlan& plan = plan_->running;
  for (const std::vector<Word>* words : {&plan.steps, &plan.requested, &plan.writes, &plan.words}) {
    Prefetch(std::span(*words));
  }
  Prefetch(std::span(plan.nodes));
}

}  // namespace htn
