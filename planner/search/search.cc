#include "planner/search/search.h"

#include <utility>

#include "planner/model/spelling.h"
#include "planner/search/extras.h"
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
  is_guarding_ = is_usual_ = false;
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

Word Search::ReadWorld(const Word* entry, int position) {
  DropAgent();
  return loader_.CellOf(entry, position).ReadFrom(machine());
}

Word Search::WriteWorld(const Word* entry, int position, Word value) {
  DropAgent();
  world_changed_ = true;
  StateLoader::Cell cell = loader_.CellOf(entry, position);
  cell.value = value;
  cell.fact = entry;
  return loader_.SetInWorld(cell, machine());
}

void Search::SetVacant(Word object, bool vacant) {
  DropAgent();
  world_changed_ = true;
  loader_.SetVacant(object, vacant, machine());
}

void Search::CopyWorld(Search& other, const World& world) {
  other.DropAgent();
  phase_ = Phase::kDone;
  is_guarding_ = is_usual_ = false;
  world_ = &world;
  world_changed_ = true;
  calls_.clear();
  if (std::exchange(program_, other.program_) != program_) machine().code = nullptr;
  descent_.holds = other.descent_.holds;
  // The other has measured the same objects.
  loader_.CopyWorld(other.loader_, other.machine(), world.objects, machine()).IgnoreError();
}

void Search::DropAgent() {
  phase_ = Phase::kDone;
  is_usual_ = false;
  machine().Unwind(0);
}

void Search::ClearExtras() {
  DropNetwork();
  solver_.reset();
  is_guarding_ = is_usual_ = stores_ = stopped_ = is_trial_ = false;
  result_ = {};
  descent_.goal.clear();
  descent_.pauses = true;
  descent_.ResetListening();
  machine().rows.Clear();
  machine().missing.Clear();
  machine().tasks_left.clear();
}

void Search::BeginGuards(const Budget& budget) {
  ClearExtras();
  phase_ = Phase::kDone;
  guards_.Begin(*program_, budget);
  is_guarding_ = true;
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
  if (options_.plans != 1) [[unlikely]] {
    if (const std::string wrong = CheckPlanCount(options_); !wrong.empty())
      return void(Refuse(wrong));
  }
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
    if (!loader_.CheckCalls(agent_.bars)) return void(Refuse(loader_.error()));
    HideOwnHolds(agent_);
    first_state_ = machine().trail.size();
    earlier_steps_ = 0;
    machine().reads = {};
    Follow(review_.Begin(*program_, agent_, options_));
  } else if (agent_.script != nullptr) {
    BeginScript();
  } else {
    BeginSearch(calls_);
  }
}

void Search::HideOwnHolds(const Agent& agent) {
  descent_.holds.ClearOwn();
  if (agent.running == nullptr || agent.running->extras.empty()) return;
  ForEachHold(*agent.running, agent.progress, [this](Words entry) {
    descent_.holds.AddOwn(entry, program_->analysis(), loader_, machine());
  });
}

void Search::ReportExtras(const RunningPlan& plan) {
  if (plan.extras.empty()) return;
  ListExtras(plan, alongside_, holds_);
  result_.alongside = alongside_;
  result_.holds = holds_;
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
    descent_.ResetListening();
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
      machine().reads.AddEverything();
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
    case Phase::kImprove:
      return EndImproving(end);
    case Phase::kTeam:
      return EndTeam(end);
    case Phase::kList:
      return ContinueList(end);
    case Phase::kListedTeam:
      return EndListedTeam(end);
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
  if (next == Next::kDescend) {
    phase_ = Phase::kReview;
    return;
  }
  if (next == Next::kScript || next == Next::kSearch) {
    result_ = {};
    machine().ResetSteps();
    return next == Next::kScript ? BeginScript() : BeginSearch(review_.calls());
  }

  reads_ = machine().reads;
  const bool searched = next == Next::kReplace || next == Next::kLeave;
  result_ = searched ? review_.result() : Result{};
  if (next == Next::kKeep) result_.outcome = Outcome::kKept;
  if (next == Next::kNeedsFacts) ReportFailure(Descent::End::kHalted);
  if (next == Next::kReplace) {
    result_.running = &review_.plan();
    result_.steps = review_.plan().steps;
    result_.tasks_left = review_.plan().stalled ? Words() : review_.plan().tasks_left;
    result_.continues = review_.Continues();
    ReportExtras(review_.plan());
  }
  result_.reason = review_.reason();
  result_.reads = &reads_;
  result_.search_steps = earlier_steps_;
  if (!searched || !review_.explained_calls()) options_.explain = false;
  Finish();
}

void Search::BeginScript() {
  machine().code = nullptr;  // The next script's code may get this one's address.
  script_code_ = program_->CompileScript(*agent_.script, {.recorded = options_.running});
  descent_.ResetListening();
  descent_.tests_goal = false;
  descent_.Begin(*script_code_, {}, 0, options_.budget);
  machine().memory[machine().layout->control(Control::kSeed)] = static_cast<Word>(seed());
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
  const bool records = options_.running || options_.decompose ||
                       program_->analysis().needs_record() ||
                       (options_.explain && solver_ != nullptr);
  machine().ancestors.has_stopped = false;
  descent_.deepens = options_.objective == Objective::kAny;
  if (descent_.deepens) descent_.deepening.Begin(program_->analysis(), budget.depth);
  descent_.Begin(descent_.Prepare(*program_, options_.objective, {.recorded = records}), calls,
                 seed(), budget);
  if (wants_first()) descent_.WatchHeadway();
  if (wants_first() && stores_) {
    subtasks_.Begin(cached_request_);
    descent_.UseCache(subtasks_);
  }
  phase_ = Phase::kSearch;
  is_usual_ = descent_.pauses && !stores_ && !options_.explain && !records && options_.plans == 1 &&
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
  if (result_.outcome == Outcome::kNoPlan && (optimizes() || !descent_.HasPlan(end)) &&
      MayHaveLostPlans()) {
    ReportLostPlans();
  }
  const bool failed = result_.outcome == Outcome::kError || result_.outcome == Outcome::kNeedsFacts;
  if (descent_.HasPlan(end) && !failed) {
    is_usual_ = false;
    result_.proven_best = !optimizes() || result_.outcome == Outcome::kNoPlan;
    result_.outcome = Outcome::kFound;
    result_.steps = descent_.plan();
    if (optimizes()) result_.value = descent_.optimizer.answer_value();
    result_.tasks_left = tasks_left_ = machine().tasks_left;
    if (options_.decompose) {
      Decompose(result_.steps);
      result_.decomposition = decomposition_;
    }
    if (!options_.running && program_->analysis().needs_record()) {
      Record(result_.steps, result_.tasks_left);
      ReportExtras(recorded_);
    }
  }
  descent_.ResetListening();
  if (!options_.running) return Finish();
  machine().rows.Clear();
  machine().tasks_left.clear();
  Follow(review_.Conclude(result_));
}

// Fills `decomposition_` for the descent's plan, without the tasks that stand for a network.
void Search::Decompose(Words steps) {
  const Domain& own = own_program_ != nullptr ? own_program_->domain() : domain();
  descent_.recorder.Decompose(domain(), own.callee_count(), steps, decomposition_);
}

// The plan that the descent has just found, for a request without a running plan.
void Search::Record(Words steps, Words tasks_left) {
  recorded_.Clear();
  Append(recorded_.steps, steps);
  Append(recorded_.tasks_left, tasks_left);
  descent_.recorder.AddWritesTo(recorded_);
  descent_.recorder.AddNodesTo(recorded_, std::vector<int>(CountCalls(domain(), searched_), -1));
  recorded_.Index(domain());
}

// Goes on to whichever of the team, the trace, the list and the cache are still to come.
void Search::Finish() {
  if (phase_ != Phase::kTeam && program_->analysis().has_teams &&
      Team::IsNeeded(domain(), result_.steps)) {
    return BeginTeam();
  }
  if (options_.explain) return BeginTrace();
  if (WantsList()) return BeginList();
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

void Search::BeginTeam() {
  Rewind();
  ReplayForTeam(steps_, options_.running ? review_.plan().places : recorded_.places);
  phase_ = Phase::kTeam;
}

// The replay takes time in proportion to the search that it follows, so only memory bounds it.
void Search::ReplayForTeam(Words steps, Words places) {
  descent_.tests_goal = false;
  if (program_->analysis().has_random_steps) descent_.places = places;
  descent_.team.Begin(domain());
  descent_.Begin(program_->code({.observed = true}), steps, 0,
                 {kNoLimit, options_.budget.depth, options_.budget.bytes});
}

void Search::EndTeam(Descent::End end) {
  descent_.ResetListening();
  if (descent_.HasPlan(end)) {
    result_.waits = descent_.team.Finish();
    if (result_.running != nullptr) Append(review_.plan().waits, result_.waits);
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
  if (options_.running) {
    searched_ = *review_.explained_calls();
    review_.ListenAsExplained();
  }
  descent_.tracer.Begin(domain());
  descent_.deepens = options_.objective == Objective::kAny;
  descent_.deepening.Repeat();
  descent_.Begin(descent_.Prepare(*program_, options_.objective,
                                  {.valued = descent_.remembers(), .traced = true}),
                 searched_, seed(), budget);
  phase_ = Phase::kTrace;
}

void Search::EndTrace(Descent::End end) {
  explanation_ = Describe(descent_.tracer.Finish(machine()), domain(), world_->objects, result_,
                          end == Descent::End::kHalted);
  result_.explanation = &explanation_;
  phase_ = Phase::kDone;
  if (WantsList()) BeginList();
}

const Result& Search::RunPart(ActionPart part, const Agent& agent, Words step, Word place) {
  ClearExtras();
  options_ = {};
  phase_ = Phase::kDone;
  machine().reads = {};
  if (!LoadAgent(agent)) return result_;
  HideOwnHolds(agent);
  descent_.places = {&place, 1};
  other_calls_.assign(step.begin(), step.end());
  other_calls_.front() = CalleeOf(part, step.front(), domain());
  descent_.Begin(program_->code({.recorded = true}), other_calls_, 0, options_.budget);
  const Descent::End end = descent_.Advance(kNoLimit);
  descent_.places = {};
  result_ = {.outcome = Outcome::kFound, .search_steps = machine().steps()};
  if (!descent_.HasPlan(end)) {
    ReportFailure(end);
  } else if (part == ActionPart::kWatch || part == ActionPart::kRetry) {
    result_.value = ToFloat(descent_.plan().front());
  } else {
    steps_.clear();
    descent_.recorder.AddFactsTo(steps_);
    result_.steps = steps_;
  }
  return result_;
}

std::int64_t Search::bytes() const {
  return descent_.machine.held_bytes() + descent_.optimizer.bytes() + descent_.tracer.bytes() +
         descent_.team.bytes() + descent_.recorder.bytes() + review_.plan().bytes() +
         recorded_.bytes() + (solver_ != nullptr ? solver_->bytes() : 0) +
         (list_ != nullptr ? list_->bytes() : 0) +
         static_cast<std::int64_t>((steps_.capacity() + decomposition_.capacity()) * sizeof(Word)) +
         static_cast<std::int64_t>(loaded_facts_.capacity() * sizeof(Word));
}

}  // namespace htn
