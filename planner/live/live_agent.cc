#include "planner/live/live_agent.h"

#include <algorithm>
#include <string>
#include <utility>

#include "planner/live/lost_tasks.h"
#include "planner/model/name_table.h"

namespace htn {
namespace {

// An agent's places in its match's table and lists, and the allocator's own words.
constexpr std::int64_t kOverheadBytes = 256;

const ReadSet& Everything() {
  static const ReadSet everything = [] {
    ReadSet reads;
    for (Word bit = 0; bit < ReadSet::kWords * 64; ++bit) reads.AddVariable(bit);
    return reads;
  }();
  return everything;
}

}  // namespace

const LiveAgent::Plan* LiveAgent::Find(PlanNumber number) const {
  if (number == plan_->number) return plan_.get();
  static const Plan none;
  if (had_none_ && number == 0) return &none;
  return earlier_ && number == earlier_->number ? earlier_.get() : nullptr;
}

std::int64_t LiveAgent::FirstBytes(const Domain& domain) {
  return kOverheadBytes + static_cast<std::int64_t>(sizeof(LiveAgent) + sizeof(Plan) +
                                                    domain.default_values.size() * sizeof(Word));
}

std::int64_t LiveAgent::Remeasure() {
  std::int64_t bytes = FirstBytes(stage_->domain()) + plan_->running.bytes() +
                       static_cast<std::int64_t>(calls_.capacity() * sizeof(Word));
  if (earlier_) bytes += earlier_->bytes();
  if (tables_) bytes += tables_->bytes();
  if (sensed_) bytes += sensed_->bytes();
  if (message_) bytes += std::ssize(*message_);
  return bytes - std::exchange(measured_bytes_, bytes);
}

void LiveAgent::Carry(Stage& stage) {
  const bool other_domain = &stage.domain() != &stage_->domain();
  for (Plan* plan : {plan_.get(), earlier_.get()}) {
    if (plan == nullptr || plan->number == 0) continue;
    std::string token;
    stage_->tokens().Write(plan->running, token);
    plan->running = stage.tokens().Read(token).value_or(
        RunningPlan{.steps = std::vector<Word>(plan->running.step_count, kPause),
                    .step_count = plan->running.step_count,
                    .outdated = true});
    plan->running.outdated |= other_domain;
    plan->running.reads |= stage.object_tables();  // Their entries may have other numbers now.
  }
  stage_ = &stage;
}

void LiveAgent::Enter(Stage& stage, std::uint64_t seed) {
  Carry(stage);
  seed_ = seed;
  values_ = std::vector(stage.domain().default_values);  // Not in another domain's larger array.
  calls_.clear();
  repeat_ = false;
  tables_.reset();
  sensed_.reset();
}

void LiveAgent::Renumber(Stage& stage) {
  Carry(stage);
  const Renumbering& renumber = *stage.renumbering();
  renumber.Values(values_);
  renumber.Calls(calls_);
  TakeTasks(calls_);
  for (std::unique_ptr<FactStore>* store : {&tables_, &sensed_}) {
    if (!*store) continue;
    *store = std::make_unique<FactStore>(stage.domain(), renumber.Facts((*store)->facts()));
  }
}

void LiveAgent::Restore(Plan plan) {
  *plan_ = std::move(plan);
  plan_->running.reads |= stage_->object_tables();
  last_number_ = std::max(last_number_, plan_->number);
  told_ = Told::kAllWell;
  TakeEarlierPlan();
}

bool LiveAgent::TakeTasks(Words calls) {
  std::vector<Word> left = WithoutLostTasks(stage_->domain(), calls);
  if (left.size() < calls.size()) {
    DropLostTasks(stage_->domain(), calls, plan_->running);
    if (earlier_) DropLostTasks(stage_->domain(), calls, earlier_->running);
  }
  return std::exchange(calls_, left) != left;
}

bool LiveAgent::SetTasks(Words calls, bool repeat) {
  const bool other_calls = TakeTasks(calls);
  return std::exchange(repeat_, repeat) != repeat || other_calls;
}

// An invalid value is looked at even if nothing reads it, so that the planner reports it at once.
bool LiveAgent::SetValue(std::size_t at, Word value) {
  if (std::exchange(values_[at], value) == value) return false;
  const int variable = stage_->variable_at(at);
  ReadSet change;
  change.AddVariable(variable);
  return Read(change) || !stage_->Allows(stage_->domain().variables[variable].type, value);
}

bool LiveAgent::SetValues(Words values) {
  bool matters = false;
  for (std::size_t at = 0; at < values.size(); ++at) {
    if (matters) {
      values_[at] = values[at];
    } else {
      matters = SetValue(at, values[at]);
    }
  }
  return matters;
}

bool LiveAgent::SetFacts(Words facts) {
  const Domain& domain = stage_->domain();
  bool matters = false;
  ForEachFact(domain, facts, [&](const Variable& variable, Words fact) {
    const Words value = fact.last(variable.type.width());
    const bool sensed = variable.scope == Scope::kSensed;
    if (!sensed && variable.keys.empty()) {
      std::size_t at = domain.names->value_offsets[fact.front()];
      for (const Word word : value) matters |= SetValue(at++, word);
      return;
    }
    if (!sensed && !stage_->Differs(variable, fact, tables_.get())) return;
    std::unique_ptr<FactStore>& store = sensed ? sensed_ : tables_;
    if (!store) store = std::make_unique<FactStore>(domain);
    store->Set(fact);
    ReadSet change;
    change.AddChange(fact.front(), fact.subspan(1, variable.keys.size()));
    matters |= Read(change) || (sensed && needs_facts());
    for (const Word word : value) matters |= !stage_->Allows(variable.type, word);
  });
  return matters;
}

bool LiveAgent::SetProgress(PlanNumber number, Progress progress) {
  const bool declines = number != plan_->number;
  if (declines) {
    if (std::exchange(had_none_, false)) earlier_ = std::make_unique<Plan>();
    std::swap(plan_, earlier_);
    told_ = Told::kAllWell;
  }
  const Progress before = std::exchange(plan_->progress, progress);
  return declines || before.finished != progress.finished || before.next != progress.next ||
         before.early != progress.early;
}

Agent LiveAgent::Ask(std::vector<Word>& scratch) const {
  Words facts = FactsOf(tables_);
  if (sensed_) {
    scratch.assign(facts.begin(), facts.end());
    scratch.insert(scratch.end(), sensed_->facts().begin(), sensed_->facts().end());
    facts = scratch;
  }
  return {.values = values_,
          .facts = facts,
          .calls = calls_,
          .seed = seed_,
          .running = plan_->get(),
          .progress = plan_->progress,
          .repeat = repeat_};
}

// The planner makes a stalled plan anew whenever it is asked, and likewise an empty one that
// repeats.
bool LiveAgent::Repeats(const Result& result) const {
  const RunningPlan& fresh = *result.running;
  const RunningPlan& old = plan_->running;
  if (result.reason == Reason::kRepeated) {
    return !fresh.stalled && fresh.steps.empty() && old.steps.empty() && fresh.tasks_left.empty();
  }
  return result.reason == Reason::kStalled && fresh.stalled &&
         plan_->progress.next != Progress::Next::kFailed &&
         fresh.step_count == old.step_count - plan_->progress.finished;
}

LiveAgent::News LiveAgent::Hear(const Result& result, std::uint64_t tick,
                                std::vector<std::unique_ptr<Plan>>& spare) {
  const Outcome outcome = result.outcome;
  const Told told = result.reason == Reason::kDone && outcome == Outcome::kKept ? Told::kDone
                    : outcome == Outcome::kFound || outcome == Outcome::kKept   ? Told::kAllWell
                    : outcome == Outcome::kNeedsFacts                           ? Told::kNeedsFacts
                    : result.running == nullptr                                 ? Told::kTrouble
                                                                                : Told::kStalled;
  const std::string_view message = told < Told::kTrouble ? "" : result.message;
  const bool same_message = message_ ? *message_ == message : message.empty();
  const bool same = told == told_ && same_message && told != Told::kNeedsFacts;
  told_ = told;
  outcome_ = outcome;
  if (!same_message) message_ = message.empty() ? nullptr : std::make_unique<std::string>(message);

  // An error may come of a value that no decision reads: an invalid one, or a sum that overflows.
  const bool reads_all = outcome == Outcome::kError || result.reads == nullptr;
  reads_ = done() ? ReadSet() : reads_all ? Everything() : *result.reads;
  if (result.running == nullptr || (same && Repeats(result))) {
    return same ? News::kNone : News::kOther;
  }
  had_none_ = plan_->number == 0;
  if (!had_none_) {
    if (spare.empty()) spare.push_back(std::make_unique<Plan>());
    earlier_ = std::exchange(plan_, std::move(spare.back()));
    spare.pop_back();
  }
  plan_->number = ++last_number_;
  plan_->progress = {0, result.continues ? Progress::Next::kUnderWay : Progress::Next::kWaiting};
  plan_->running = *result.running;
  plan_->running.Trim();
  plan_->reason = result.reason;
  plan_->tick = tick;
  return News::kPlan;
}

void LiveAgent::PrefetchPlan() const {
  Prefetch(plan_.get(), 1);
  Prefetch(calls_.data(), calls_.size());
  PrefetchValues();
}

void LiveAgent::PrefetchPlanParts() const {
  const RunningPlan& plan = plan_->running;
  for (const std::vector<Word>* words : {&plan.steps, &plan.requested, &plan.writes}) {
    Prefetch(words->data(), words->size());
  }
  Prefetch(plan.requests.data(), plan.requests.size());
  Prefetch(plan.decisions.data(), plan.decisions.size());
}

}  // namespace htn
