#include "planner/search/plan_list.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "planner/base/text.h"

namespace htn {
namespace {

// Of a `Result` or a `PlanList::Plan`. Its waits and its value follow from the rest.
template <typename AnyPlan>
Hash128 HashOf(const AnyPlan& plan) {
  Hash128 hash;
  for (const Words list :
       {Words(plan.steps), Words(plan.tasks_left), Words(plan.alongside), Words(plan.holds)}) {
    hash = hash.Then(Word{std::ssize(list)}).Then(list);
  }
  return hash;
}

// The steps count twice, for the waits that a team's will have.
std::int64_t BytesOf(const PlanList::Plan& plan) {
  const std::size_t words = 2 * plan.steps.size() + plan.tasks_left.size() + plan.alongside.size() +
                            plan.holds.size() + plan.places.size();
  return static_cast<std::int64_t>(sizeof plan + sizeof(Result) + words * sizeof(Word));
}

}  // namespace

std::string CheckPlanCount(const Options& options) {
  if (options.plans < 1 || options.plans > kMaxPlans)
    return Cat("plans: must be from 1 to ", kMaxPlans, ", but is ", options.plans);
  return options.plans > 1 && options.running ? "plans: an agent with a running plan gets only one"
                                              : "";
}

PlanList::PlanList(const Result& first, std::size_t room) : room_(room), known_{HashOf(first)} {}

void PlanList::Offer(Plan plan) {
  if ((is_full() && plan.merit <= plans_.back().merit) || !known_.insert(HashOf(plan)).second)
    return;
  if (is_full()) {
    bytes_ -= BytesOf(plans_.back());
    known_.erase(HashOf(plans_.back()));
    plans_.pop_back();
  }
  bytes_ += BytesOf(plan);
  const auto place = std::ranges::upper_bound(plans_, plan.merit, std::greater(), &Plan::merit);
  plans_.insert(place, std::move(plan));
}

const std::vector<Result>& PlanList::Finish(bool is_proven) {
  for (const Plan& plan : plans_) {
    results_.push_back({.outcome = Outcome::kFound,
                        .proven_best = is_proven,
                        .steps = plan.steps,
                        .tasks_left = plan.tasks_left,
                        .waits = plan.waits,
                        .value = plan.value,
                        .alongside = plan.alongside,
                        .holds = plan.holds});
  }
  return results_;
}

}  // namespace htn
