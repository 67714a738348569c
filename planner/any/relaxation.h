// Estimates the steps from a node to the end by a plan for an easier problem, in which nothing
// becomes false again and any action may serve any task (after Höller, Bercher, Behnke and Biundo,
// 2018).
#pragma once

#include <cstdint>
#include <vector>

#include "planner/any/chart.h"
#include "planner/any/grounding.h"

namespace htn::any {

class Relaxation {
 public:
  static constexpr int kHopeless = 1 << 29;

  // The grounding is complete.
  Relaxation(Space& space, Grounding& grounding);

  // The size of a relaxed plan from the current state for the node, its first callers and the goal,
  // or `kHopeless`. A new state takes time in proportion to the rules.
  int Estimate(const Chart& chart, const Chart::Node& node);

  // These go by the latest estimate.

  // Whether its plan has to make this true.
  bool IsWanted(Fact fact) const {
    const int point = grounding_.PointOf(fact);
    return point != Grounding::kNone && marks_[point] == mark_ && costs_[point] > 0;
  }
  // What the rest of a node's own method costs, if each part is paid for separately.
  int CostOf(const Chart& chart, const Chart::Node& node) {
    const int point = grounding_.PointOf(chart, node);
    return point == Grounding::kNone ? kHopeless : costs_[point];
  }

  std::int64_t bytes() const;

 private:
  struct Pending {
    int missing;  // Parts.
    int cost;
  };

  void Price();
  void Offer(int point, int cost, int rule);
  bool Want(int point);

  Space& space_;
  Grounding& grounding_;
  std::vector<int> first_use_;      // By point, into `uses_`.
  std::vector<int> uses_;           // Rules.
  std::vector<int> last_rules_;     // By point: a list of those that reach it,
  std::vector<int> earlier_rules_;  // linked by rule.
  std::vector<int> free_rules_;     // Without parts.
  std::vector<Pending> unpriced_;   // By rule.

  int state_ = -1;  // That the prices are for.
  std::vector<Pending> pending_;
  std::vector<int> costs_;  // By point.
  std::vector<int> best_rules_;
  std::vector<std::vector<int>> buckets_;  // Points, by cost.

  std::vector<std::int64_t> marks_;  // By point.
  std::int64_t mark_ = 0;
  std::vector<int> wanted_;
};

}  // namespace htn::any
