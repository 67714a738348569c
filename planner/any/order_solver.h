// A `Solver` for requests that may have partial orders. One solver keeps to the listed order, which
// is the likeliest and lets it look far ahead. If that does not soon find a plan, it takes turns
// with a second that tries every order of whole tasks (see free_order.h).
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "planner/any/free_order.h"
#include "planner/any/solver.h"

namespace htn::any {

class OrderSolver {
 public:
  // See `Solver` for all of these. What the request points to must outlive the solver.
  static std::unique_ptr<OrderSolver> For(const Domain& domain, const Solver::Request& request);

  Solver::End Advance(std::int64_t until);
  void Undercut(double limit);
  void LimitBytes(std::int64_t bytes);
  std::int64_t steps() const;
  std::int64_t bytes() const;

  std::vector<Word> plan;
  std::vector<Word> decomposition;
  double cost = 0;

 private:
  OrderSolver(const Domain& domain, const Solver::Request& request)
      : domain_(domain), request_(request) {}

  void BeginFreeOrder();
  void TakePlan(Solver& solver);

  const Domain& domain_;
  Solver::Request request_;
  Freedom freedom_ = Freedom::kNone;
  std::optional<double> limit_;
  bool has_begun_free_order_ = false;
  std::unique_ptr<FreeOrder> rewritten_;
  std::unique_ptr<Solver> listed_;  // Each is null once it has ended.
  std::unique_ptr<Solver> free_;
  std::int64_t ended_steps_ = 0;
  Solver::End last_end_ = Solver::End::kTooManyOrders;  // The answer once both have.
};

}  // namespace htn::any
