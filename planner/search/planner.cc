#include "planner/search/planner.h"

#include <algorithm>
#include <functional>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "planner/cache/cache_session.h"
#include "planner/compiler/program.h"
#include "planner/program/state_loader.h"
#include "planner/search/descent.h"
#include "planner/search/messages.h"

namespace htn {
namespace {

constexpr std::int64_t kNoLimit = std::numeric_limits<std::int64_t>::max() / 2;

// Traced code takes more steps to do the same. A search that used up its budget is only sampled.
constexpr std::int64_t kTraceStepFactor = 32;
constexpr std::int64_t kTraceSampleSteps = 2'000'000;

}  // namespace

// A request goes through up to four descents, each with its own code: its script, the search, the
// replay that orders a team's steps, and the traced search that explains the result.
class Planner::Search {
 public:
  absl::Status Load(const std::shared_ptr<const Program>& program, const World& world) {
    phase_ = Phase::kDone;
    has_extras_ = true;
    world_ = &world;
    if (program == program_ && world.facts == loaded_facts_ &&
        world.objects.counts == loaded_counts_) {
      return absl::OkStatus();
    }
    cache_.ForgetWorld();
    calls_.clear();
    if (program != program_) {
      program_ = program;
      machine().code = nullptr;
      plain_code_ = &program->code({});
    }
    loaded_facts_ = world.facts;
    loaded_counts_ = world.objects.counts;
    absl::Status status = loader_.LoadWorld(program->domain(), program->layout(), world, machine());
    if (!status.ok()) program_ = nullptr;
    return status;
  }

  HTN_INLINE void Start(const Agent& agent, const Options& options) {
    if (has_extras_ || phase_ != Phase::kDone) ClearExtras();
    agent_ = agent;
    options_ = options;
    stores_ = false;
    machine().ResetSteps();
    if (program_ == nullptr) [[unlikely]] {
      return Refuse("no program is loaded");
    }
    if (!loader_.LoadAgent(agent.values, agent.facts, machine())) [[unlikely]] {
      return Refuse(loader_.error());
    }
    if (agent.script != nullptr) return BeginScript();
    const bool same_calls =
        !calls_.empty() && agent.calls.size() == calls_.size() &&
        std::equal(calls_.begin(), calls_.end(), agent.calls.begin(), std::equal_to());
    if (!same_calls) {
      if (!loader_.CheckCalls(agent.calls)) return Refuse(loader_.error());
      calls_.assign(agent.calls.begin(), agent.calls.end());
      repeatable_ = false;
    }
    BeginSearch();
  }

  HTN_INLINE bool Advance(std::int64_t steps) {
    while (phase_ != Phase::kDone) {
      const std::int64_t before = machine().steps();
      const Descent::End end = descent_.Advance(before + std::min(steps, kNoLimit));
      if (end == Descent::End::kNone) return false;
      steps -= machine().steps() - before;
      EndPhase(end);
    }
    return true;
  }

  void Stop() {
    if (phase_ == Phase::kDone) return;
    const bool was_tracing = phase_ == Phase::kTrace;
    stores_ = false;
    stopped_ = has_extras_ = true;
    EndPhase(Descent::End::kStopped);
    if (!was_tracing) Advance(kNoLimit);
  }

  const Result& result() const { return result_; }

  std::int64_t bytes() const {
    return descent_.machine.held_bytes() + descent_.optimizer.bytes() + descent_.tracer.bytes() +
           descent_.team.bytes() + loaded_facts_.capacity() * sizeof(Word);
  }

 private:
  enum class Phase : std::uint8_t { kScript, kSearch, kTeam, kTrace, kDone };

  Machine& machine() { return descent_.machine; }
  const Domain& domain() const { return program_->domain(); }
  bool optimizes() const { return options_.objective != Objective::kFirst; }

  // The usual request leaves nothing behind but its outcome, its steps and their count.
  void ClearExtras() {
    has_extras_ = stopped_ = false;
    result_ = {};
    descent_.goal.clear();
    descent_.pauses = true;
    machine().rows.Clear();
    machine().missing.Clear();
    machine().tasks_left.clear();
  }

  void Refuse(const std::string& message) {
    has_extras_ = true;
    result_ = {.outcome = Outcome::kError, .message = message_ = message};
    phase_ = Phase::kDone;
  }

  void BeginScript() {
    has_extras_ = true;
    machine().code = nullptr;  // The next script's code may get this one's address.
    script_code_ = program_->CompileScript(*agent_.script);
    descent_.Begin(*script_code_, {}, 0, options_.budget);
    machine().next = script_code_->entries.front().start;
    phase_ = Phase::kScript;
  }

  HTN_INLINE void BeginSearch() {
    phase_ = Phase::kSearch;
    if (!options_.goal.empty() || optimizes() || UsesCache() || !repeatable_ ||
        !descent_.CanRepeat(*plain_code_)) {
      return BeginSearchAfresh();
    }
    descent_.Repeat(options_.budget);
  }

  bool UsesCache() const {
    return options_.cache != nullptr && !options_.explain &&
           (!options_.cache_only_if_it_pays || cache_.Pays());
  }

  void BeginSearchAfresh() {
    if (!options_.goal.empty() || optimizes()) {
      has_extras_ = true;
      descent_.pauses = false;
      if (!loader_.ReadGoal(options_.goal, descent_.goal)) return Refuse(loader_.error());
    }
    if (UsesCache()) {
      has_extras_ = true;
      if (cache_.Find(*program_, *world_, machine().memory, agent_, options_, result_)) {
        phase_ = Phase::kDone;
        return;
      }
      stores_ = true;
    }
    descent_.Begin(optimizes() ? SearchCode(false) : *plain_code_, calls_, agent_.seed,
                   options_.budget);
    repeatable_ = true;
  }

  const Code& SearchCode(bool traced) {
    if (optimizes()) descent_.optimizer.Begin(options_.objective, program_->analysis().has_rewards);
    return program_->code({.valued = optimizes(),
                           .utility = options_.objective == Objective::kBestUtility,
                           .traced = traced});
  }

  HTN_INLINE void EndPhase(Descent::End end) {
    if (phase_ == Phase::kSearch) [[likely]] {
      EndSearch(end);
      if (program_->analysis().has_teams && Team::IsNeeded(domain(), result_.steps)) {
        return BeginTeam();
      }
    } else if (phase_ == Phase::kScript) {
      return EndScript(end);
    } else if (phase_ == Phase::kTeam) {
      EndTeam(end);
    } else {
      return EndTrace(end);
    }
    if (options_.explain) return BeginTrace();
    phase_ = Phase::kDone;
    if (options_.cache != nullptr) {
      cache_.Earn(result_.search_steps);
      if (stores_) cache_.Store(*options_.cache, result_);
    }
  }

  void EndScript(Descent::End end) {
    if (end != Descent::End::kHalted || machine().halt != Halt::kFound) {
      result_ = {.search_steps = machine().steps()};
      ReportFailure(end, "plan");
      phase_ = Phase::kDone;
      return;
    }
    const Words calls = machine().rows.words();
    calls_.assign(calls.begin(), calls.end());
    machine().rows.Clear();
    agent_.calls = calls_;
    machine().ResetSteps();  // The search has a budget of its own, as it would from these calls.
    BeginSearch();
  }

  HTN_INLINE void EndSearch(Descent::End end) {
    result_.search_steps = machine().steps();
    if (end == Descent::End::kHalted && machine().halt == Halt::kFound) [[likely]] {
      result_.outcome = Outcome::kFound;
      result_.steps = descent_.plan();
      if (!machine().tasks_left.empty()) {
        has_extras_ = true;
        result_.tasks_left = tasks_left_ = machine().tasks_left;
      }
    } else {
      EndSearchOtherwise(end);
    }
  }

  void EndSearchOtherwise(Descent::End end) {
    result_.steps = {};
    ReportFailure(end, "");
    const Outcome outcome = result_.outcome;
    if (optimizes() && descent_.optimizer.has_answer() &&
        (outcome == Outcome::kNoPlan || outcome == Outcome::kBudgetExhausted)) {
      result_.outcome = Outcome::kFound;
      result_.steps = descent_.best_plan;
      result_.value = descent_.optimizer.answer_value();
      result_.proven_best = outcome == Outcome::kNoPlan;
    }
  }

  void ReportFailure(Descent::End end, const std::string& place) {
    const Halt halt = end == Descent::End::kHalted ? machine().halt : Halt::kTooDeep;
    result_.outcome = Outcome::kNoPlan;
    if (halt == Halt::kExhausted) return;
    has_extras_ = true;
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

  // Readies the machine for another descent, without losing the plan.
  void Rewind() {
    has_extras_ = true;
    if (result_.steps.data() != steps_.data()) {
      steps_.assign(result_.steps.begin(), result_.steps.end());
      result_.steps = steps_;
    }
    descent_.Rewind();
    machine().rows.Clear();
    machine().ResetSteps();
  }

  // The replay takes time in proportion to the search that it follows, so only memory bounds it.
  void BeginTeam() {
    Rewind();
    goal_ = std::exchange(descent_.goal, {});
    descent_.team.Begin(domain());
    descent_.Begin(program_->code({.observed = true}), steps_, 0,
                   {kNoLimit, options_.budget.depth, options_.budget.bytes});
    phase_ = Phase::kTeam;
  }

  void EndTeam(Descent::End end) {
    descent_.goal = std::move(goal_);
    if (end == Descent::End::kHalted) {
      result_.waits = descent_.team.Finish();
    } else {
      result_ = {.search_steps = result_.search_steps};
      ReportFailure(end, "");
    }
  }

  void BeginTrace() {
    Rewind();
    Budget budget = options_.budget;
    budget.steps = result_.search_steps * kTraceStepFactor + kTraceSampleSteps;
    if (result_.outcome == Outcome::kBudgetExhausted || stopped_) {
      budget.steps = std::min(result_.search_steps + Machine::kChunk, kTraceSampleSteps);
    }
    descent_.tracer.Begin(domain());
    descent_.Begin(SearchCode(true), agent_.calls, agent_.seed, budget);
    phase_ = Phase::kTrace;
  }

  void EndTrace(Descent::End end) {
    explanation_ = Describe(descent_.tracer.Finish(machine()), domain(), world_->objects, result_,
                            end == Descent::End::kHalted);
    result_.explanation = &explanation_;
    phase_ = Phase::kDone;
  }

  Descent descent_;
  Phase phase_ = Phase::kDone;
  bool has_extras_ = false;
  bool stores_ = false;
  bool stopped_ = false;
  bool repeatable_ = false;  // The last search was of `calls_`.
  const Code* plain_code_ = nullptr;
  Agent agent_;
  Options options_;
  Result result_;
  StateLoader loader_;
  CacheSession cache_;

  std::shared_ptr<const Program> program_;
  const World* world_ = nullptr;
  std::vector<Word> loaded_facts_;  // Of the world in the machine, to spare loading it again.
  std::vector<Word> loaded_counts_;
  std::unique_ptr<Code> script_code_;
  std::vector<Word> calls_;              // Checked against the loaded world.
  std::vector<StateLoader::Cell> goal_;  // Set aside during a replay.

  // What the result points to, where the machine cannot keep it.
  std::vector<Word> steps_;
  std::vector<Word> tasks_left_;
  std::vector<Word> missing_;
  std::string message_;
  Explanation explanation_;
};

Planner::Planner() : search_(std::make_unique<Search>()) {}
Planner::Planner(Planner&&) noexcept = default;
Planner& Planner::operator=(Planner&&) noexcept = default;
Planner::~Planner() = default;

absl::Status Planner::Load(const std::shared_ptr<const Program>& program, const World& world) {
  return search_->Load(program, world);
}

const Result& Planner::Plan(const Agent& agent, const Options& options) {
  search_->Start(agent, options);
  search_->Advance(kNoLimit);
  return search_->result();
}

void Planner::Start(const Agent& agent, const Options& options) { search_->Start(agent, options); }
bool Planner::Advance(std::int64_t steps) { return search_->Advance(steps); }
void Planner::Stop() { search_->Stop(); }
const Result& Planner::result() const { return search_->result(); }
std::int64_t Planner::bytes() const { return search_->bytes(); }

}  // namespace htn
