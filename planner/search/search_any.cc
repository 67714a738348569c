// The parts of `Search` for the objective `any` and for HDDL's initial networks.
#include <utility>

#include "absl/strings/str_cat.h"
#include "planner/explain/decomposition.h"
#include "planner/search/network.h"
#include "planner/search/search.h"

namespace htn {

// The solver reads the request's words, which know nothing of a stream's changes or of aborts.
bool Search::MaySolve() const {
  return (options_.objective == Objective::kAny || optimizes_hddl()) && !options_.running &&
         !world_changed_;
}

// Returns false if the request is not relational.
bool Search::BeginSolving(Words calls, const Script* script) {
  any::Solver::Request request{*world_, agent_.values, agent_.facts,         calls,
                               script,  options_.goal, options_.budget.bytes};
  if (optimizes()) request.improvers = any::kImprovers;
  solver_ = any::OrderSolver::For(domain(), request);
  if (solver_ == nullptr) return false;
  searched_ = calls;
  phase_ = Phase::kSolve;
  return true;
}

bool Search::AdvanceSolver(std::int64_t steps) {
  if (phase_ == Phase::kImprove) return Improve(steps);
  const std::int64_t limit = options_.budget.steps - result_.search_steps;
  const any::Solver::End end =
      solver_->Advance(std::min(solver_->steps() + std::min(steps, kNoLimit), limit));
  if (end == any::Solver::End::kNone && solver_->steps() < limit) return false;
  if (end == any::Solver::End::kFound && optimizes()) {
    BeginImproving();
  } else {
    EndSolving(end, Descent::End::kOutOfSteps);
  }
  return Advance(steps);
}

// `cause` is for a solver that has not ended.
void Search::EndSolving(any::Solver::End end, Descent::End cause) {
  result_.search_steps += solver_->steps();
  if (end == any::Solver::End::kFound) {
    steps_ = std::move(solver_->plan);
    decomposition_ = std::move(solver_->decomposition);
    ReportSolution();
  } else if (end == any::Solver::End::kNoPlan) {
    result_.outcome = Outcome::kNoPlan;
  } else {
    ReportUnsolved(end, cause);
  }
  solver_.reset();
  // The machine's first pass shows where the tasks fail, and only the machine lists more plans.
  if (options_.explain || options_.plans > 1) {
    descent_.deepening.Begin(program_->analysis(), options_.budget.depth);
    if (agent_.script != nullptr && IsNetwork(*agent_.script) && !LoadNetwork()) return;
  }
  Finish();
}

void Search::ReportUnsolved(any::Solver::End end, Descent::End cause) {
  ReportFailure(end == any::Solver::End::kOutOfMemory ? Descent::End::kOutOfMemory : cause);
  if (end == any::Solver::End::kNeedsInterleaving) {
    result_.message = message_ =
        "every order of whole tasks was searched, but not the plans that interleave the steps of "
        "unordered tasks";
  } else if (end == any::Solver::End::kTooManyOrders) {
    result_.message = message_ =
        "the partial orders are too large for any but the likeliest order to be searched; add to "
        "their :ordering";
  }
}

// The plan is in `steps_` and `decomposition_`.
void Search::ReportSolution() {
  result_.outcome = Outcome::kFound;
  result_.steps = steps_;
  if (options_.decompose) result_.decomposition = decomposition_;
  if (std::exchange(options_.explain, false)) {
    explanation_ = DescribeDecomposition(domain(), world_->objects, decomposition_);
    result_.explanation = &explanation_;
  }
}

void Search::BeginNetwork() {
  if (options_.running) {
    Refuse(
        "a running plan needs tasks in one order and without parameters, and a goal of plain "
        "facts");
  } else if (!(MaySolve() && BeginSolving({}, agent_.script)) && LoadNetwork()) {
    BeginDescent(searched_, options_.budget);
  }
}

// Changes to a program in which the network is a task, until the next request.
bool Search::LoadNetwork() {
  if (world_changed_) return Refuse("an initial network with parameters needs a world of its own");
  const auto extended = WithNetwork(domain(), *agent_.script);
  if (!extended.ok()) return Refuse(absl::StrCat(extended.status().message()));
  std::shared_ptr<const Program> own = program_;
  const absl::Status status = Load(Compile(*extended), *world_);
  own_program_ = std::move(own);
  if (!status.ok()) return Refuse(absl::StrCat(status.message()));
  if (!LoadAgent(agent_) || !loader_.ReadGoal(options_.goal, descent_.goal)) return false;
  first_state_ = machine().trail.size();
  searched_ = other_calls_ = {domain().callee_count() - 1};
  return true;
}

void Search::DropNetwork() {
  if (own_program_ == nullptr) return;
  Load(std::exchange(own_program_, nullptr), *world_).IgnoreError();  // It has loaded before.
}

}  // namespace htn
