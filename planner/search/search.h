// The inside of a `Planner`: takes one request through its descents, each with its own code.
//
//   review   with a running plan, as many as it takes to judge it (see review.h)
//   script   evaluates task calls that are not literal
//   search
//   solve    instead of that, for the objective `any` on a relational request (see any/solver.h)
//   improve  follows that with both kinds of search, for an optimising objective on HDDL
//   team     replays a team's plan to order its steps
//   trace    searches again to explain the result
//   list     searches again for more plans, and replays those of a team
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "htn/answer.h"
#include "htn/planner.h"
#include "planner/any/order_solver.h"
#include "planner/cache/cache_session.h"
#include "planner/cache/subtask_cache.h"
#include "planner/compiler/program.h"
#include "planner/machine/read_set.h"
#include "planner/machine/state_loader.h"
#include "planner/search/descent.h"
#include "planner/search/plan_list.h"
#include "planner/search/review.h"

namespace htn {

class Search {
 public:
  static constexpr std::int64_t kNoLimit = std::numeric_limits<std::int64_t>::max() / 2;

  // See `Planner` for these. Those that the usual request goes through are inline.
  absl::Status Load(const std::shared_ptr<const Program>& program, const World& world);
  void Start(const Agent& agent, const Options& options);
  bool Advance(std::int64_t steps);
  void Stop();
  const Result& result() const { return result_; }
  std::int64_t bytes() const;

  // For a match, which keeps its world here. Each of these drops any search under way. After a
  // change the cache is not used until the next `Load`, which loads afresh.

  // `position` is that of a word in the value of the valid entry that starts at `entry`.
  Word ReadWorld(const Word* entry, int position);
  Word WriteWorld(const Word* entry, int position, Word value);  // Returns the old one.
  void SetVacant(Word object, bool vacant);
  HoldFilter& holds() { return descent_.holds; }
  // Takes the program and the present world of another search. `world` has its objects.
  void CopyWorld(Search& other, const World& world);

  // Runs one part of a valid step in the agent's present state, and changes nothing. The outcome is
  // `kFound` if its conditions hold. For `kWatch` and `kRetry`, `value` is then the time in
  // seconds, or infinity. For the others, `steps` are then not calls, but the facts that it would
  // set. `place` is the step's, for its draws.
  const Result& RunPart(ActionPart part, const Agent& agent, Words step, Word place = 0);

  // For a running plan's answer, just after it is given. Returns false if that has no guard.
  bool MakeGuard(Guard& guard) {
    return result_.reads != nullptr && review_.MakeGuard(result_, guard);
  }
  // Whether a review would give the same answer again, as far as `steps` can tell. The values are
  // valid, and the other two are the agent's facts.
  bool Passes(const Guard& guard, const Word* values, Words tables, Words sensed,
              const GuardRunner::Context* context, const Budget& budget, std::int64_t steps) {
    if (!is_guarding_) BeginGuards(budget);
    loader_.LoadValidValues(values, machine());
    machine().ResetSteps();
    return (tables.empty() || loader_.LoadFacts(tables, machine())) &&
           (sensed.empty() || loader_.LoadFacts(sensed, machine())) &&
           guards_.Passes(guard, context, steps);
  }
  std::int64_t steps_so_far() const { return descent_.machine.steps(); }

  const StateLoader& loader() const { return loader_; }
  const Vacancies& vacancies() const { return descent_.machine.vacancies; }
  const ReadSet& reads_so_far() const { return descent_.machine.reads; }
  const ListedReads& reads_of_guard() const { return guards_.listed_reads(); }
  const Domain& domain() const { return program_->domain(); }
  // For tests, so that small searches take the paths of large ones.
  void SetThresholds(const Headway& headway, std::int64_t least_stored_steps) {
    descent_.headway = headway;
    subtasks_.min_steps = least_stored_steps;
  }
  void SetVisitsBeforeSurvey(std::int64_t visits) { descent_.optimizer.first_turn = visits; }

 private:
  enum class Phase : std::uint8_t {
    kReview,
    kScript,
    kSearch,
    kSolve,
    kImprove,
    kTeam,
    kTrace,
    kList,
    kListedTeam,
    kDone
  };

  struct Improving {
    std::int64_t first_steps = 0;  // That the solver took for its first plan.
    bool solver_runs = false;
    bool machine_began = false;
    bool machine_runs = false;
    any::Solver::End end = any::Solver::End::kNone;  // The solver's latest.
  };

  Machine& machine() { return descent_.machine; }
  bool optimizes_hddl() const { return optimizes() && domain().hddl; }
  bool optimizes() const { return Optimizes(options_.objective); }
  bool wants_first() const { return options_.objective == Objective::kFirst; }
  bool UsesCache() const {
    return options_.cache != nullptr && !options_.explain && !options_.running && !world_changed_ &&
           !options_.decompose && !program_->analysis().needs_record() &&
           options_.objective != Objective::kAny && !optimizes_hddl() && options_.plans == 1 &&
           (!options_.cache_only_if_it_pays || cache_.Pays());
  }

  bool LoadAgent(const Agent& agent);
  void HideOwnHolds(const Agent& agent);
  void ReportExtras(const RunningPlan& plan);
  void StartAfresh(bool same_calls);
  void ClearExtras();
  void BeginGuards(const Budget& budget);
  void DropAgent();
  bool Refuse(const std::string& message);
  void ReportFailure(Descent::End end, const std::string& place = "");
  void EndPhase(Descent::End end);

  void Follow(Review::Next next);
  std::uint64_t seed() const { return options_.running ? review_.seed() : agent_.seed; }
  void BeginScript();
  void EndScript(Descent::End end);
  void BeginSearch(Words calls);
  void BeginDescent(Words calls, const Budget& budget);
  void EndSearch(Descent::End end);
  void Decompose(Words steps);
  void Record(Words steps, Words tasks_left);
  void Finish();
  void Rewind();
  void BeginTeam();
  void ReplayForTeam(Words steps, Words places);
  void EndTeam(Descent::End end);
  void BeginTrace();
  void EndTrace(Descent::End end);

  bool WantsList() const {
    return options_.plans > 1 && result_.outcome == Outcome::kFound && result_.proven_best;
  }
  void BeginList();
  double MeritOf(double value) const;
  void BeginListPass();
  void ContinueList(Descent::End end);
  void AddToList();
  void EndList(Descent::End end);
  void OrderNextListedTeam();
  void EndListedTeam(Descent::End end);

  bool MaySolve() const;
  bool BeginSolving(Words calls, const Script* script);
  bool AdvanceSolver(std::int64_t steps);
  void EndSolving(any::Solver::End end, Descent::End cause);
  void ReportSolution();
  void ReportUnsolved(any::Solver::End end, Descent::End cause);
  void BeginNetwork();
  bool LoadNetwork();
  void DropNetwork();

  void BeginImproving();
  bool Improve(std::int64_t steps);
  double MachineCost() const;
  void EndImproving(Descent::End cause);
  bool HasPartialOrders() const;
  bool MayHaveLostPlans() const;
  void ReportLostPlans();

  StateLoader loader_;
  CacheSession cache_;
  CacheSession::Request cached_request_;
  Descent descent_{loader_};
  SubtaskCache subtasks_{cache_, descent_.machine};
  Phase phase_ = Phase::kDone;
  // The request is of the usual kind: one plain search, and a result of just an outcome, steps and
  // their count. Such a request leaves nothing to clear.
  bool is_usual_ = false;
  bool stores_ = false;  // The result goes to the cache.
  bool stopped_ = false;
  bool is_trial_ =
      false;  // A short descent, which the solver follows unless it settles the matter.
  bool world_changed_ = false;
  bool is_guarding_ = false;  // The machine is ready for the next guard.
  Agent agent_;
  Options options_;
  Result result_;
  std::vector<Word> calls_;         // Checked against the loaded world.
  std::int64_t first_state_ = 0;    // The trail's size with the agent loaded.
  std::int64_t earlier_steps_ = 0;  // Of a running plan's descents so far.
  Review review_{descent_, loader_};
  GuardRunner guards_{descent_, loader_};

  std::shared_ptr<const Program> program_;
  std::shared_ptr<const Program> own_program_;  // While `program_` is one with a network added.
  std::unique_ptr<any::OrderSolver> solver_;
  Improving improving_;
  const World* world_ = nullptr;
  std::vector<Word> loaded_facts_;  // Of the world in the machine, to spare loading it again.
  std::vector<Word> loaded_counts_;
  std::unique_ptr<Code> script_code_;
  Words searched_;
  std::vector<Word> other_calls_;

  // What the result points to, where the machine cannot keep it.
  std::vector<Word> steps_;
  std::vector<Word> tasks_left_;
  std::vector<Word> missing_;
  std::vector<Word> decomposition_;
  std::vector<Word> alongside_;
  std::vector<Word> holds_;
  RunningPlan recorded_;  // Of a request without a running plan, if it `needs_record`.
  std::string message_;
  Explanation explanation_;
  ReadSet reads_;

  // For `Options::plans`.
  std::unique_ptr<PlanList> list_;
  Optimizer::Floor floor_;
  std::size_t next_listed_ = 0;  // Whose team is to be ordered.
  std::vector<Word> first_waits_;
};

HTN_INLINE bool Search::LoadAgent(const Agent& agent) {
  machine().ResetSteps();
  if (program_ == nullptr) [[unlikely]] {
    return Refuse("no program is loaded");
  }
  return loader_.LoadAgent(agent.values, agent.facts, machine()) || Refuse(loader_.error());
}

HTN_INLINE void Search::Start(const Agent& agent, const Options& options) {
  const bool follows_usual = is_usual_ && phase_ == Phase::kDone;
  if (!follows_usual) ClearExtras();
  options_ = options;
  if (!LoadAgent(agent)) return;
  const bool same_calls =
      agent.script == nullptr && agent.calls.size() == calls_.size() &&
      std::equal(calls_.begin(), calls_.end(), agent.calls.begin(), std::equal_to());
  if (follows_usual && same_calls && options.goal.empty() && wants_first() && !options.explain &&
      !options.decompose && !options.running && options.plans == 1 && !UsesCache() &&
      descent_.CanRepeat()) {
    descent_.Repeat(options.budget);
    phase_ = Phase::kSearch;
  } else {
    agent_ = agent;
    StartAfresh(same_calls);
  }
}

HTN_INLINE bool Search::Advance(std::int64_t steps) {
  while (phase_ != Phase::kDone) {
    if (phase_ == Phase::kSolve || phase_ == Phase::kImprove) [[unlikely]] {
      return AdvanceSolver(steps);
    }
    const std::int64_t before = machine().steps();
    const Descent::End end = descent_.Advance(before + std::min(steps, kNoLimit));
    if (end == Descent::End::kNone) return false;
    if (is_usual_ && end == Descent::End::kHalted && machine().halt == Halt::kFound &&
        machine().tasks_left.empty()) [[likely]] {
      result_.outcome = Outcome::kFound;
      result_.steps = {machine().plan.begin(), machine().plan.top};
      result_.search_steps = machine().steps();
      cache_.Earn(result_.search_steps);
      phase_ = Phase::kDone;
      break;
    }
    steps -= machine().steps() - before;
    EndPhase(end);
    if (steps <= 0 && (phase_ == Phase::kReview || phase_ == Phase::kList)) return false;
  }
  return true;
}

}  // namespace htn
