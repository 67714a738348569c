// Lists the subtasks of a partial order in the order that is likeliest to work: each after those
// that may bring about what it needs, and before those that may undo that. It judges predicates,
// whatever their arguments. Any order would be correct, since the planner goes on to the others.
#pragma once

#include <bitset>
#include <cstdint>
#include <vector>

#include "htn/domain.h"

namespace htn::hddl {

class LikelyOrder {
 public:
  explicit LikelyOrder(const Domain& domain);

  // Keeps the order as written where nothing speaks against it, and for very large networks.
  void Sort(std::vector<Subtask>& subtasks, PartialOrder& order);

 private:
  // A bit for each predicate being true, and one for its being false. Past 256, they share bits.
  using Literals = std::bitset<512>;

  // What a task or an action may do, at any depth.
  struct Summary {
    friend bool operator==(const Summary&, const Summary&) = default;

    Literals needs;
    Literals makes;
    Literals undoes;
  };

  static void AddNeeds(const Expression& condition, bool truth, Literals& needs);
  bool IsBetterBefore(const Subtask& first, const Subtask& second) const;

  std::vector<Summary> summaries_;  // By callee.
  std::int64_t pairs_left_ = 4'000'000;
};

}  // namespace htn::hddl
