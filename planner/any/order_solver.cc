#include "planner/any/order_solver.h"

#include <algorithm>
#include <utility>

#include "planner/any/tuples.h"

namespace htn::any {
namespace {

constexpr std::int64_t kStepsPerOrderTurn = 1 << 20;
constexpr std::int64_t kHeadStart = 2 * kStepsPerOrderTurn;  // Of the listed order.

}  // namespace

std::unique_ptr<OrderSolver> OrderSolver::For(const Domain& domain,
                                              const Solver::Request& request) {
  std::unique_ptr<OrderSolver> solver(new OrderSolver(domain, request));
  solver->listed_ = Solver::For(domain, request);
  if (solver->listed_ == nullptr) return nullptr;
  solver->freedom_ = FreedomOf(domain, request.calls, request.script);
  return solver;
}

Solver::End OrderSolver::Advance(std::int64_t until) {
  using End = Solver::End;
  if (freedom_ == Freedom::kNone) {
    const End end = listed_->Advance(until);
    if (end == End::kFound) TakePlan(*listed_);
    return end;
  }
  while (steps() < until) {
    if (!has_begun_free_order_ && (listed_ == nullptr || listed_->steps() >= kHeadStart))
      BeginFreeOrder();
    if (listed_ == nullptr && free_ == nullptr) return last_end_;
    const auto turn = [](const Solver& solver) { return solver.steps() / kStepsPerOrderTurn; };
    const bool is_free = free_ != nullptr && (listed_ == nullptr || turn(*free_) < turn(*listed_));
    std::unique_ptr<Solver>& solver = is_free ? free_ : listed_;
    const End end = solver->Advance(
        std::min(solver->steps() + (until - steps()), (turn(*solver) + 1) * kStepsPerOrderTurn));
    if (end == End::kNone) continue;
    if (end == End::kFound) {
      TakePlan(*solver);
      return end;
    }
    if (is_free && end == End::kNoPlan)
      return freedom_ == Freedom::kOrders ? end : End::kNeedsInterleaving;
    if (end == End::kOutOfMemory) last_end_ = end;
    ended_steps_ += std::exchange(solver, nullptr)->steps();
  }
  return End::kNone;
}

void OrderSolver::BeginFreeOrder() {
  has_begun_free_order_ = true;
  rewritten_ = WithFreeOrder(domain_, request_.script);
  if (rewritten_ == nullptr) return;
  Solver::Request request = request_;
  if (rewritten_->script) request.script = &*rewritten_->script;
  free_ = Solver::For(rewritten_->domain, request);
  LimitBytes(request_.max_bytes);
  if (limit_) Undercut(*limit_);
}

void OrderSolver::TakePlan(Solver& solver) {
  plan = std::exchange(solver.plan, {});
  decomposition = std::exchange(solver.decomposition, {});
  if (&solver == free_.get())
    decomposition = WithoutOrderTasks(domain_, *rewritten_, decomposition);
  cost = solver.cost;
  if (limit_) Undercut(cost);
}

void OrderSolver::Undercut(double limit) {
  limit_ = std::min(limit_.value_or(limit), limit);
  if (listed_ != nullptr) listed_->Undercut(limit);
  if (free_ != nullptr) free_->Undercut(limit);
}

void OrderSolver::LimitBytes(std::int64_t bytes) {
  request_.max_bytes = bytes;
  if (listed_ != nullptr && free_ != nullptr) bytes /= 2;
  if (listed_ != nullptr) listed_->LimitBytes(bytes);
  if (free_ != nullptr) free_->LimitBytes(bytes);
}

std::int64_t OrderSolver::steps() const {
  return ended_steps_ + (listed_ ? listed_->steps() : 0) + (free_ ? free_->steps() : 0);
}

std::int64_t OrderSolver::bytes() const {
  return (listed_ ? listed_->bytes() : 0) + (free_ ? free_->bytes() : 0) + BytesOf(plan) +
         BytesOf(decomposition);
}

}  // namespace htn::any
