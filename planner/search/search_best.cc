// The parts of `Search` for the optimising objectives on HDDL. The solver has found a plan, as it
// would for `any`, and now takes turns with the machine's optimiser to improve on it.
//
// The solver can prove any plan best. The machine can only if the ancestor rule cost it no plan
// and all orders are total, but it alone knows which of several equally good plans is the earliest.
#include <algorithm>
#include <cmath>
#include <utility>

#include "planner/search/network.h"
#include "planner/search/search.h"

namespace htn {
namespace {

constexpr std::int64_t kStepsPerImprovingTurn = 1 << 18;
// Once the cost is proven, the machine has this many steps in all to find the earliest such plan.
constexpr std::int64_t kSettlingSteps = Budget{}.steps;
// Beyond those steps it seldom ends, so the solver's turns become this many times as long.
constexpr std::int64_t kLaterSolverShare = 4;
constexpr double kCostTie = 1e-9;

// The solver's steps of improving that go with so many of the machine's.
std::int64_t SolverShare(std::int64_t machine_steps) {
  return machine_steps +
         (kLaterSolverShare - 1) * std::max<std::int64_t>(machine_steps - kSettlingSteps, 0);
}

}  // namespace

void Search::BeginImproving() {
  // HDDL has no chances, so every plan is the likeliest.
  const bool is_best = options_.objective == Objective::kLikeliest;
  improving_ = {.first_steps = solver_->steps(), .solver_runs = !is_best};
  if (is_best) improving_.end = any::Solver::End::kNoPlan;
  solver_->Undercut(solver_->cost);
  solver_->LimitBytes(options_.budget.bytes - options_.budget.bytes / 4);

  auto solver = std::move(solver_);  // Loading a network would drop it.
  improving_.machine_began = improving_.machine_runs =
      agent_.script == nullptr || !IsNetwork(*agent_.script) || LoadNetwork();
  solver_ = std::move(solver);
  result_ = {};
  if (improving_.machine_began) {
    BeginDescent(searched_, {kNoLimit, options_.budget.depth, options_.budget.bytes / 4});
  }
  phase_ = Phase::kImprove;
}

// The turns depend on the steps taken alone, and not on how the search is sliced.
bool Search::Improve(std::int64_t steps) {
  Improving& state = improving_;
  const auto machine_steps = [&] { return state.machine_began ? machine().steps() : 0; };
  const auto used = [&] { return solver_->steps() + machine_steps(); };
  const std::int64_t slice_end = used() + std::min(steps, kNoLimit);
  while (used() < options_.budget.steps) {
    const std::int64_t turn_start = machine_steps() - machine_steps() % kStepsPerImprovingTurn;
    if (!state.solver_runs && (!state.machine_runs || turn_start >= kSettlingSteps)) break;
    if (used() >= slice_end) return false;
    const std::int64_t room = std::min(slice_end, options_.budget.steps) - used();
    const std::int64_t solver_until =
        state.machine_runs ? state.first_steps + SolverShare(turn_start) : kNoLimit;
    if (state.solver_runs && solver_->steps() < solver_until) {
      state.end = solver_->Advance(std::min(solver_->steps() + room, solver_until));
      state.solver_runs =
          state.end == any::Solver::End::kNone || state.end == any::Solver::End::kFound;
      continue;
    }
    const Descent::End end =
        descent_.Advance(std::min(machine_steps() + room, turn_start + kStepsPerImprovingTurn));
    if (descent_.optimizer.has_answer()) solver_->Undercut(MachineCost());
    state.machine_runs = end == Descent::End::kNone;
    if (end == Descent::End::kHalted && machine().halt == Halt::kExhausted && !MayHaveLostPlans() &&
        descent_.optimizer.has_answer()) {
      machine().AddSteps(std::exchange(solver_, nullptr)->steps());
      phase_ = Phase::kSearch;
      EndSearch(end);
      return Advance(steps);
    }
  }
  EndImproving(Descent::End::kOutOfSteps);
  return Advance(steps);
}

double Search::MachineCost() const { return std::abs(descent_.optimizer.answer_value()); }

// `cause` is for a solver that has not ended.
void Search::EndImproving(Descent::End cause) {
  const bool is_likeliest = options_.objective == Objective::kLikeliest;
  result_.proven_best = improving_.end == any::Solver::End::kNoPlan;
  if (!result_.proven_best) ReportUnsolved(improving_.end, cause);
  result_.search_steps = solver_->steps() + (improving_.machine_began ? machine().steps() : 0);
  double cost = solver_->cost;
  if (improving_.machine_began && descent_.optimizer.has_answer() &&
      (is_likeliest || MachineCost() <= cost * (1 + kCostTie))) {
    cost = MachineCost();
    steps_.assign(descent_.plan().begin(), descent_.plan().end());
    if (options_.decompose || options_.explain) Decompose(steps_);
  } else {
    steps_ = std::move(solver_->plan);
    decomposition_ = std::move(solver_->decomposition);
  }
  result_.value = is_likeliest ? 1 : options_.objective == Objective::kCheapest ? cost : 0 - cost;
  ReportSolution();
  solver_.reset();
  descent_.ResetListening();
  if (!improving_.machine_began) options_.plans = 1;  // Only the machine lists more plans.
  Finish();
}

// The machine takes their subtasks only as listed.
bool Search::HasPartialOrders() const {
  return (agent_.script != nullptr && !agent_.script->partial_order.empty()) ||
         any::FreedomOf(domain(), searched_, nullptr) != any::Freedom::kNone;
}

// Whether the machine's search of HDDL, now at its end, may have passed over a plan. The
// ancestor rule is part of what `first` means, and `any` loosens it.
bool Search::MayHaveLostPlans() const {
  if (!domain().hddl) return false;
  return HasPartialOrders() || (optimizes() && descent_.machine.ancestors.has_stopped &&
                                AncestorRuleLosesPlans(program_->analysis()));
}

// In place of "no plan", or of a proof, from such a search.
void Search::ReportLostPlans() {
  is_usual_ = false;
  result_.outcome = Outcome::kBudgetExhausted;
  result_.message = message_ =
      HasPartialOrders() ? "this search takes unordered tasks in their likeliest order only; the "
                           "objective `any` tries the others, except for a running plan"
                         : "the search passed over tasks that call themselves in the same state, "
                           "which may hide a plan";
}

}  // namespace htn
