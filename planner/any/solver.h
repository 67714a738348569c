// The objective `any` for relational requests: several strategies take turns, each with a chart of
// its own, until one finds a plan or runs out of nodes. Turns are measured in work, not time, so
// the answer depends on the request and the budget alone. docs/any.md describes the whole.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "htn/problem.h"
#include "planner/any/strategy.h"

namespace htn::any {

class Solver {
 public:
  enum class End : std::uint8_t { kNone, kFound, kNoPlan, kOutOfMemory };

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
  };

  // Null if the request is not relational (see lowering.h). The domain must outlive the solver.
  static std::unique_ptr<Solver> For(const Domain& domain, const Request& request);
  ~Solver();

  // Searches until the end, or until `steps()` reaches `until`.
  End Advance(std::int64_t until);
  std::int64_t steps() const;  // Comparable to the machine's.
  std::int64_t bytes() const;

  // After `End::kFound`; see `Result`.
  std::vector<Word> plan;
  std::vector<Word> decomposition;

 private:
  Solver(const Domain& domain, const Request& request);

  bool BeginTurn();

  const Domain& domain_;
  const std::int64_t max_bytes_;
  const std::span<const Strategy::Maker> makers_;
  std::unique_ptr<Space> space_;
  std::vector<std::unique_ptr<Strategy>> strategies_;  // Null once dropped.
  std::size_t current_ = 0;
  std::int64_t turns_ = 0;
  std::int64_t turn_end_ = 0;
};

}  // namespace htn::any
