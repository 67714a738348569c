// The parts of `Search` for `Options::plans`. The first plan is found as ever. A second descent
// then lists the others, by failing at each plan that it reaches. It remembers no failures, since
// two ways to one state are two plans.
//
// Under an optimising objective it goes in passes, as IDA* does. Each cuts the prefixes whose total
// is below a floor, and the floor sinks until nothing that was cut could enter the list.
#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "planner/search/extras.h"
#include "planner/search/messages.h"
#include "planner/search/search.h"

namespace htn {
namespace {

constexpr std::int64_t kStepsPerListedPlan = 100;  // Each of its words costs one more.
// The floor sinks past the best prefix that was cut by this share of its distance from the best
// plan.
constexpr double kOvershoot = 0.25;

}  // namespace

// What is left of the budget is for the list.
void Search::BeginList() {
  Rewind();
  first_waits_.assign(result_.waits.begin(), result_.waits.end());
  result_.waits = first_waits_;
  list_ = std::make_unique<PlanList>(result_, options_.plans - 1);
  floor_ = {MeritOf(result_.value)};
  machine().AddSteps(result_.search_steps);
  phase_ = Phase::kList;
  stopped_ ? EndList(Descent::End::kStopped) : BeginListPass();
}

double Search::MeritOf(double value) const {
  return options_.objective == Objective::kCheapest ? -value : value;
}

void Search::BeginListPass() {
  machine().Rewind(first_state_);
  machine().tasks_left.clear();
  descent_.ResetListening();
  descent_.deepens = options_.objective == Objective::kAny;
  if (descent_.deepens) descent_.deepening.Begin(program_->analysis(), options_.budget.depth);
  const Code& code = descent_.Prepare(*program_, options_.objective,
                                      {.recorded = program_->analysis().needs_record()});
  if (optimizes()) descent_.optimizer.OfferAll(floor_);
  descent_.Begin(code, searched_, seed(), options_.budget);
}

void Search::ContinueList(Descent::End end) {
  if (end == Descent::End::kHalted && descent_.HasPlan(end)) {
    AddToList();
    if (list_->is_full() && !optimizes()) return EndList(Descent::End::kNone);
    if (list_->bytes() > options_.budget.bytes) return EndList(Descent::End::kOutOfMemory);
    if (list_->is_full()) {
      const double worst = list_->plans().back().merit;
      floor_.value =
          std::max(floor_.value, std::nextafter(worst, std::numeric_limits<double>::max()));
    }
    if (optimizes()) descent_.optimizer.OfferAll(floor_);
    machine().rows.Clear();
    machine().tasks_left.clear();
    return descent_.TryAnother(machine().choices.size());
  }
  if (end != Descent::End::kHalted || machine().halt != Halt::kExhausted) return EndList(end);
  const std::optional<double> cut = std::exchange(floor_.best_cut, std::nullopt);
  if (!cut || (list_->is_full() && list_->plans().back().merit >= *cut))
    return EndList(Descent::End::kNone);
  floor_.value = *cut - kOvershoot * std::abs(MeritOf(result_.value) - *cut);
  BeginListPass();
}

void Search::AddToList() {
  const Words steps = descent_.plan();
  PlanList::Plan plan{.steps = {steps.begin(), steps.end()}, .tasks_left = machine().tasks_left};
  if (optimizes()) plan.value = descent_.optimizer.answer_value();
  plan.merit = MeritOf(plan.value);
  if (program_->analysis().needs_record()) {
    Record(plan.steps, plan.tasks_left);
    ListExtras(recorded_, plan.alongside, plan.holds);
    plan.places = recorded_.places;
    machine().AddSteps(std::ssize(recorded_.words));
  }
  machine().AddSteps(kStepsPerListedPlan + std::ssize(plan.steps) + std::ssize(plan.tasks_left));
  list_->Offer(std::move(plan));
}

// `end` is `kNone` if the list is complete. Otherwise the answer keeps the plans so far, and its
// message says why there may be others. Only missing facts change the outcome.
void Search::EndList(Descent::End end) {
  result_.search_steps = machine().steps();
  if (end != Descent::End::kNone) {
    const Result found = result_;
    ReportFailure(end);
    if (result_.outcome == Outcome::kNeedsFacts) {
      result_ = {.outcome = result_.outcome,
                 .search_steps = result_.search_steps,
                 .missing = result_.missing};
      phase_ = Phase::kDone;
      return;
    }
    result_ = found;
    result_.message = message_;
  }
  next_listed_ = 0;
  OrderNextListedTeam();
}

void Search::OrderNextListedTeam() {
  descent_.ResetListening();
  for (; program_->analysis().has_teams && next_listed_ < list_->plans().size(); ++next_listed_) {
    const PlanList::Plan& plan = list_->plans()[next_listed_];
    if (!Team::IsNeeded(domain(), plan.steps)) continue;
    machine().Rewind(first_state_);
    machine().ResetSteps();
    ReplayForTeam(plan.steps, plan.places);
    phase_ = Phase::kListedTeam;
    return;
  }
  result_.more_plans =
      &list_->Finish(!optimizes() || (result_.message.empty() && !MayHaveLostPlans()));
  phase_ = Phase::kDone;
}

// A plan whose steps cannot be ordered ends the list.
void Search::EndListedTeam(Descent::End end) {
  if (descent_.HasPlan(end)) {
    Append(list_->plans()[next_listed_++].waits, descent_.team.Finish());
  } else {
    list_->KeepFirst(next_listed_);
    result_.message = message_ = BudgetMessage(domain(), machine(), end, options_.budget);
  }
  OrderNextListedTeam();
}

}  // namespace htn
