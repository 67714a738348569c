// The objective `any` for relational requests: several strategies take turns, each with a chart of
// its own, until one finds a plan or runs out of nodes. Turns are measured in work, not time, so
// the answer depends on the request and the budget alone. docs/any.md describes the whole.
//
// For HDDL it can then go on to ever cheaper plans, and prove that none is left. It takes the
// subtasks of a partial order as listed; order_solver.h has the rest.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "htn/problem.h"
#include "planner/any/strategy.h"

namespace htn::any {

class Solver {
 public:
  enum class End : std::uint8_t {
    kNone,
    kFound,
    kNoPlan,
    kOutOfMemory,
    // Only an `OrderSolver` gives these two.
    kNeedsInterleaving,  // No order of whole tasks has a plan.
    kTooManyOrders,      // The listed order has none, and the others cannot be searched.
  };

  // All of it is valid. domain.h describes the lists of words.
  struct Request {
    const World& world;
    Words values;
    Words facts;
    Words calls;
    const Script* script = nullptr;  // Replaces `calls`.
    Words goal;
    std::int64_t max_bytes = 0;
    std::span<const Strategy::Maker> strategies = kStrategies;
    std::span<const Strategy::Maker> improvers = {};  // For `Undercut`. Only for HDDL.
  };

  // Null if the request is not relational (see lowering.h), or has improvers and costs that they
  // cannot use (see costs.h). The domain must outlive the solver.
  static std::unique_ptr<Solver> For(const Domain& domain, const Request& request);
  ~Solver();

  // Searches until the end, or until `steps()` reaches `until`.
  End Advance(std::int64_t until);
  // From now on `Advance` seeks only plans that cost less than `limit`, beyond a tie, and less than
  // any that it finds. It may be called again after each. The request has improvers.
  void Undercut(double limit);
  void LimitBytes(std::int64_t bytes) { max_bytes_ = std::min(max_bytes_, bytes); }
  std::int64_t steps() const;  // Comparable to the machine's.
  std::int64_t bytes() const;

  // After `End::kFound`; see `Result`.
  std::vector<Word> plan;
  std::vector<Word> decomposition;
  double cost = 0;  // Only with improvers.

 private:
  Solver(const Domain& domain, const Request& request);

  bool BeginTurn();
  bool TakePlan(const Chart& chart);

  const Domain& domain_;
  std::int64_t max_bytes_;
  std::span<const Strategy::Maker> makers_;
  const std::span<const Strategy::Maker> improvers_;
  std::unique_ptr<Space> space_;
  std::vector<std::unique_ptr<Strategy>> strategies_;  // Null once dropped.
  std::size_t current_ = 0;
  std::int64_t turns_ = 0;
  std::int64_t turn_end_ = 0;
};

}  // namespace htn::any
