// What evaluating an expression might do, and what it costs to compile.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "htn/domain.h"

namespace htn {

struct Traits {
  // Might end the request, with an error or for a missing fact. An optimisation may skip or move
  // only what cannot, so every variant of the code ends a request in the same way.
  bool may_fail = false;
  bool reads_sensed = false;
  bool draws = false;
  bool loops = false;
  std::int64_t size = 0;     // Nodes, with derived values expanded.
  bool reads_world = false;  // One of its variables, or which objects there are.

  Traits& operator+=(const Traits& other) {
    may_fail |= other.may_fail;
    reads_sensed |= other.reads_sensed;
    draws |= other.draws;
    loops |= other.loops;
    reads_world |= other.reads_world;
    size += other.size;
    return *this;
  }
};

class TraitsTable {
 public:
  explicit TraitsTable(const Domain& domain);

  // `may_fail` takes locals to be non-null, which is true wherever no `let` is in scope.
  Traits Of(const Expression& expression) const;

 private:
  void Measure(const Expression& expression);

  const Domain& domain_;
  std::vector<std::optional<Traits>> derived_;
};

}  // namespace htn
