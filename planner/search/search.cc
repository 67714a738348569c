#include "planner/search/search.h"

#include <utility>

#include "planner/model/spelling.h"
#include "planner/search/messages.h"
#include "planner/search/network.h"
#include "planner/search/running_plan.h"

namespace htn {
namespace {

// Traced code takes more steps to do the same. A search that used up its budget is only sampled.
constexpr std::int64_t kTraceStepFactor = 32;
constexpr std::int64_t kTraceSampleSteps = 2'000'000;

constexpr std::int64_t kStepsAfterStop = 20'000;  // For each descent that an answer still needs.

// Most game plans take fewer steps than it takes to set up the solver.
constexpr std::int64_t kTrialSteps = 10'000;

}  // namespace

absl::Status Search::Load(const std::shared_ptr<const Program>& program, const World& world) {
  phase_ = Phase::kDone;
  is_usual_ = false;
  world_ = &world;
  own_program_ = nullptr;
  solver_.reset();
  if (program == program_ && !world_changed_ && world.facts == loaded_facts_ &&
      world.objects.counts == loaded_counts_) {
    return absl::OkStatus();
  }
  world_changed_ = false;
  cache_.ForgetWorld();
  calls_.clear();
  if (program != program_) {
    program_ = program;
    machine().code = nullptr;
  }
  loaded_facts_ = world.facts;
  loaded_counts_ = world.objects.counts;
  absl::Status status = loader_.LoadWorld(domain(), program->layout(), world, machine());
  if (!status.ok()) program_ = nullptr;
  return status;
}

absl::Status Search::ChangeWorld(Words facts) {
  DropNetwork();
  if (program_ == nullptr) return absl::FailedPreconditionError("no program is loaded");
  DropAgent();
  world_changed_ = true;
  return loader_.ChangeWorld(facts, machine());
}

Word Search::ReadWorld(const Word* entry, int position) {
  DropAgent();
  return loader_.CellOf(entry, position).ReadFrom(machine());
}

void Search::Suppose(const Word* entry, int position, Word value) {
  DropAgent();
  StateLoader::Cell cell = loader_.CellOf(entry, position);
  cell.value = value;
  cell.SetForGood(machine());
}

void Search::DropAgent() {
  phase_ = Phase::kDone;
  is_usual_ = false;
  machine().Unwind(0);
}

void Search::ClearExtras() {
  DropNetwork();
  solver_.reset();
  is_usual_ = stores_ = stopped_ = is_trial_ = false;
  result_ = {};
  descent_.goal.clear();
  descent_.pauses = true;
  descent_.ResetListening();
  machine().rows.Clear();
  machine().missing.Clear();
  machine().tasks_left.clear();
}

// Returns false.
bool Search::Refuse(const std::string& message) {
  is_usual_ = false;
  result_ = {.outcome = Outcome::kError, .message = message_ = message};
  phase_ = Phase::kDone;
  return false;
}

void Search::StartAfresh(bool same_calls) {
  is_usual_ = false;
  result_ = {};
  first_state_ = machine().trail.size();
  if (agent_.script == nullptr && !same_calls) {
    if (!loader_.CheckCalls(agent_.calls)) return void(Refuse(loader_.error()));
    calls_.assign(agent_.calls.begin(), agent_.calls.end());
  }
  descent_.pauses = options_.goal.empty() && wants_first();
  if (!loader_.ReadGoal(options_.goal, descent_.goal)) return void(Refuse(loader_.error()));

  if (agent_.script != nullptr && IsNetwork(*agent_.script)) {
    BeginNetwork();
  } else if (options_.running) {
    if (agent_.running != nullptr && !IsWithin(agent_.progress, *agent_.running)) {
      return void(Refuse("progress: the running plan has no such step"));
    }
    earlier_steps_ = 0;
    machine().reads = {};
    Follow(review_.Begin(*program_, agent_, options_));
  } else if (agent_.script != nullptr) {
    BeginScript();
  } else {
    BeginSearch(calls_);
  }
}

void Search::Stop() {
  if (phase_ == Phase::kDone) return;
  stores_ = false;
  stopped_ = true;
  options_.budget.steps = std::min(options_.budget.steps, kStepsAfterStop);
  if (phase_ != Phase::kReview) {
    EndPhase(Descent::End::kStopped);
    Advance(kNoLimit);
  } else {
    Follow(Review::Next::kDoesNotApply);
    result_.reads = nullptr;
    ReportFailure(Descent::End::kStopped);
  }
}

void Search::EndPhase(Descent::End end) {
  if (options_.running && phase_ <= Phase::kSearch) {
    earlier_steps_ += machine().steps();
    // An overflow depends on values that were only added to.
    if (machine().halt == Halt::kOverflow || machine().halt == Halt::kNotFinite)
      machine().reads.words().fill(~std::uint64_t{0});
    if (phase_ == Phase::kReview) machine().ResetSteps();
  }
  switch (phase_) {
    case Phase::kReview:
      return Follow(review_.Continue(end));
    case Phase::kScript:
      return EndScript(end);
    case Phase::kSearch:
      return EndSearch(end);
    case Phase::kSolve:
      return EndSolving(any::Solver::End::kNone, end);
    case Phase::kTeam:
      return EndTeam(end);
    default:
      return EndTrace(end);
  }
}

void Search::ReportFailure(Descent::End end, const std::string& place) {
  const Halt halt = end == Descent::End::kHalted ? machine().halt : Halt::kTooDeep;
  result_.outcome = Outcome::kNoPlan;
  result_.steps = {};
  if (halt == Halt::kExhausted) return;
  is_usual_ = false;
  if (halt == Halt::kNeedsFacts) {
    result_.outcome = Outcome::kNeedsFacts;
    const Words missing = machine().missing.words();
    missing_.assign(missing.begin(), missing.end());
    result_.missing = missing_;
  } else if (halt == Halt::kTooDeep) {
    result_.outcome = Outcome::kBudgetExhausted;
    result_.message = message_ = BudgetMessage(domain(), machine(), end, options_.budget);
  } else {
    result_.outcome = Outcome::kError;
    result_.message = message_ = ErrorMessage(domain(), machine(), place);
  }
}

void Search::Follow(Review::Next next) {
  using Next = Review::Next;
  if (next == Next::kDescend || next == Next::kScript || next == Next::kSearch) {
    result_ = {};
    machine().ResetSteps();
    phase_ = Phase::kReview;
    if (next == Next::kScript) BeginScript();
    if (next == Next::kSearch) BeginSearch(review_.calls());
    return;
  }

  reads_ = machine().reads;
  if (next == Next::kReplace) {
    result_.running = &review_.plan();
    result_.steps = review_.plan().steps;
    result_.continues = review_.Continues();
    reads_ = review_.plan().reads;
  } else if (next != Next::kLeave) {
    result_ = {.outcome = next == Next::kKeep ? Outcome::kKept : Outcome::kNoPlan};
    if (next == Next::kNeedsFacts) ReportFailure(Descent::End::kHalted);
  }
  if (next != Next::kReplace && agent_.running != nullptr) reads_ |= agent_.running->reads;
  result_.reason = review_.reason();
  result_.reads = &reads_;
  result_.search_steps = earlier_steps_;
  const bool searched =
      phase_ == Phase::kSearch && (next == Next::kReplace || next == Next::kLeave);
  if (!searched) options_.explain = false;
  Finish();
}

void Search::BeginScript() {
  machine().code = nullptr;  // The next script's code may get this one's address.
  script_code_ = program_->CompileScript(*agent_.script, {.recorded = options_.running});
  descent_.tests_goal = false;
  descent_.Begin(*script_code_, {}, 0, options_.budget);
  machine().next = script_code_->entries.front().start;
  phase_ = Phase::kScript;
}

void Search::EndScript(Descent::End end) {
  descent_.ResetListening();
  const Words calls = machine().rows.words();
  other_calls_.assign(calls.begin(), calls.end());
  machine().rows.Clear();
  if (descent_.HasPlan(end)) {
    machine().ResetSteps();  // The search has a budget of its own, as it would from these calls.
    return options_.running ? Follow(review_.SetRequested(other_calls_))
                            : BeginSearch(other_calls_);
  }
  result_.search_steps = machine().steps();
  ReportFailure(end, "plan");
  if (options_.running) return Follow(review_.Conclude(result_));
  phase_ = Phase::kDone;
}

void Search::BeginSearch(Words calls) {
  searched_ = calls;
  if (UsesCache()) {
    cached_request_ = {program_.get(), world_, &agent_, &options_};
    stores_ = !cache_.Find(cached_request_, calls, machine().memory, result_);
    if (!stores_) {
      phase_ = Phase::kDone;
      return;
    }
  }
  if (MaySolve() && domain().hddl && BeginSolving(calls, nullptr)) return;
  is_trial_ = MaySolve() && !domain().hddl && options_.budget.steps > kTrialSteps;
  Budget budget = options_.budget;
  if (is_trial_) budget.steps = kTrialSteps;
  BeginDescent(calls, budget);
}

void Search::BeginDescent(Words calls, const Budget& budget) {
  const bool records = options_.running || options_.decompose;
  descent_.deepens = options_.objective == Objective::kAny;
  if (descent_.deepens) descent_.deepening.Begin(program_->analysis(), budget.depth);
  descent_.Begin(descent_.Prepare(*program_, options_.objective, {.recorded = records}), calls,
                 agent_.seed, budget);
  if (wants_first()) descent_.WatchHeadway();
  if (wants_first() && stores_) {
    subtasks_.Begin(cached_request_);
    descent_.UseCache(subtasks_);
  }
  phase_ = Phase::kSearch;
  is_usual_ = descent_.pauses && !stores_ && !options_.explain && !records &&
              agent_.script == nullptr && !program_->analysis().has_teams;
}

void Search::EndSearch(Descent::End end) {
  result_.search_steps = machine().steps();
  if (std::exchange(is_trial_, false) && !stopped_ &&
      (end != Descent::End::kHalted || machine().halt == Halt::kTooDeep)) {
    machine().Rewind(first_state_);
    descent_.ResetListening();
    if (!BeginSolving(searched_, nullptr)) BeginDescent(searched_, options_.budget);
    return;
  }
  if (optimizes() || !descent_.HasPlan(end)) ReportFailure(end);
  const bool failed = result_.outcome == Outcome::kError || result_.outcome == Outcome::kNeedsFacts;
  if (descent_.HasPlan(end) && !failed) {
    is_usual_ = false;
    result_.proven_best = !optimizes() || result_.outcome == Outcome::kNoPlan;
    result_.outcome = Outcome::kFound;
    result_.steps = descent_.plan();
    if (optimizes()) result_.value = descent_.optimizer.answer_value();
    result_.tasks_left = tasks_left_ = machine().tasks_left;
    if (options_.decompose) {
      const Domain& own = own_program_ != nullptr ? own_program_->domain() : domain();
      descent_.recorder.Decompose(domain(), own.callee_count(), result_.steps, decomposition_);
      result_.decomposition = decomposition_;
    }
  }
  descent_.ResetListening();
  if (!options_.running) return Finish();
  machine().rows.Clear();
  machine().tasks_left.clear();
  Follow(review_.Conclude(result_));
}

// Goes on to whichever of the team, the trace and the cache are still to come.
void Search::Finish() {
  if (phase_ != Phase::kTeam && program_->analysis().has_teams &&
      Team::IsNeeded(domain(), result_.steps)) {
    return BeginTeam();
  }
  if (options_.explain) return BeginTrace();
  phase_ = Phase::kDone;
  cache_.Earn(result_.search_steps);
  if (stores_) cache_.Store(*options_.cache, result_);
}

// Goes back to the agent's first state, without losing the plan.
void Search::Rewind() {
  if (result_.steps.data() != steps_.data()) {
    steps_.assign(result_.steps.begin(), result_.steps.end());
    result_.steps = steps_;
  }
  machine().Unwind(first_state_);
  machine().rows.Clear();
  machine().ResetSteps();
}

// The replay takes time in proportion to the search that it follows, so only memory bounds it.
void Search::BeginTeam() {
  Rewind();
  descent_.tests_goal = false;
  descent_.team.Begin(domain());
  descent_.Begin(program_->code({.observed = true}), steps_, 0,
                 {kNoLimit, options_.budget.depth, options_.budget.bytes});
  phase_ = Phase::kTeam;
}

void Search::EndTeam(Descent::End end) {
  descent_.ResetListening();
  if (descent_.HasPlan(end)) {
    result_.waits = descent_.team.Finish();
  } else {
    result_ = {.search_steps = result_.search_steps, .reads = result_.reads};
    ReportFailure(end);
  }
  Finish();
}

void Search::BeginTrace() {
  Rewind();
  Budget budget = options_.budget;
  budget.steps = result_.search_steps * kTraceStepFactor + kTraceSampleSteps;
  if (result_.outcome == Outcome::kBudgetExhausted || stopped_) {
    budget.steps = std::min(result_.search_steps + Machine::kChunk, kTraceSampleSteps);
  }
  if (options_.running) {  // The search started where the `on_abort` actions ended.
    other_calls_.assign(review_.plan().steps.data(), AfterAborts(domain(), review_.plan()).data());
    other_calls_.insert(other_calls_.end(), searched_.begin(), searched_.end());
    searched_ = other_calls_;
  }
  descent_.tracer.Begin(domain());
  descent_.deepens = options_.objective == Objective::kAny;
  descent_.deepening.Repeat();
  descent_.Begin(descent_.Prepare(*program_, options_.objective,
                                  {.valued = descent_.remembers(), .traced = true}),
                 searched_, agent_.seed, budget);
  phase_ = Phase::kTrace;
}

void Search::EndTrace(Descent::End end) {
  explanation_ = Describe(descent_.tracer.Finish(machine()), domain(), world_->objects, result_,
                          end == Descent::End::kHalted);
  result_.explanation = &explanation_;
  phase_ = Phase::kDone;
}

const Result& Search::RunPart(ActionPart part, const Agent& agent, Words step, Words* effects) {
  ClearExtras();
  options_ = {};
  phase_ = Phase::kDone;
  if (!LoadAgent(agent)) return result_;
  if (!loader_.CheckCalls(step)) {
    Refuse(loader_.error());
  } else if (step.empty() || !domain().is_action(step.front()) ||
             step.size() != static_cast<std::size_t>(CallSize(domain(), step.front()))) {
    Refuse("a step is one call of an action");
  }
  if (result_.outcome == Outcome::kError) return result_;

  other_calls_.assign(step.begin(), step.end());
  other_calls_.front() = CalleeOf(part, step.front(), domain());
  machine().reads = {};
  descent_.Begin(program_->code({.recorded = true}), other_calls_, 0, options_.budget);
  const Descent::End end = descent_.Advance(kNoLimit);
  reads_ = machine().reads;
  result_ = {.outcome = Outcome::kFound, .search_steps = machine().steps(), .reads = &reads_};
  steps_.clear();
  if (!descent_.HasPlan(end)) {
    ReportFailure(end);
  } else if (part == ActionPart::kWatch) {
    result_.value = ToFloat(descent_.plan().front());
  } else {
    descent_.recorder.AddFactsTo(steps_);
  }
  if (effects != nullptr) *effects = steps_;
  return result_;
}

std::int64_t Search::bytes() const {
  return descent_.machine.held_bytes() + descent_.optimizer.bytes() + descent_.tracer.bytes() +
         descent_.team.bytes() + descent_.recorder.bytes() + review_.plan().bytes() +
         (solver_ != nullptr ? solver_->bytes() : 0) +
         static_cast<std::int64_t>((steps_.capacity() + decomposition_.capacity()) * sizeof(Word)) +
         static_cast<std::int64_t>(loaded_facts_.capacity() * sizeof(Word));
}

}  // namespace htn
