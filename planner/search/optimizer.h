// The optimising objectives, as pruning on top of the depth-first search.
//
// Pass 0 finds the first plan, so that there is an answer however early the budget ends. It
// tries no node twice, so under `first` it serves alone, as a memory of failures. Each later
// pass explores, in plan order, the prefixes whose effort (cost, or improbability) is within a
// limit that rises from pass to pass. That visits nodes nearly in best-first order, as Dijkstra's
// algorithm would, yet needs no copy of any state and finds the earliest of tying plans.
// A pass goes back only into those parts of the last that led to its limit or to a plan.
//
// A node is a state with the tasks left. A prefix is dropped if it cannot beat the answer, or if
// others reach its node in a better way. Under `best_utility` a prefix with value U and chance P
// ends at U + P * F, where F, the value of what follows, is the node's own and may be negative. So
// a greater chance is not always better, and the prefixes that count are those on the upper convex
// hull of the node's (P, U) points.
//
// Those passes find the best total exactly. If they dropped anything for being worse by so little
// that it might tie with that total, a last pass settles on the earliest plan that does.
#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "htn/problem.h"
#include "planner/base/hash128.h"
#include "planner/machine/event.h"

namespace htn {

class Optimizer final : public Listener {
 public:
  struct Floor {
    double value = 0;  // Greater is better, under every objective.
    std::optional<double> best_cut;
  };

  void Begin(Objective objective, bool has_rewards);
  // After `Begin`, and after each plan: the next plan ends the descent, however poor it is. No
  // prefix is dropped unless it is sure to end below the floor.
  void OfferAll(Floor& floor);
  // The machine is in the agent's first state.
  void BeginPass(Machine& machine);
  bool Hear(const Event& event, Machine& machine) override;

  // The machine has a whole plan. Returns whether that is the answer now.
  bool Offer(const Machine& machine);
  // Whether the pass ends at the first plan that `Offer` accepts.
  bool needs_one_plan() const { return pass_ == 0 || settling_; }
  // Ends a pass. Returns false if the answer is final.
  bool NeedsAnotherPass();
  // These two are for pass 0.
  bool RefusesOneIn(std::int64_t visits) const { return tally_.refusals * visits > tally_.visits; }
  void Forget();

  bool has_answer() const { return answer_.has_value(); }
  double answer_value() const;  // As the objective counts it.
  // Whether the answer is better, beyond a tie, than a plan with that `answer_value`.
  bool Beats(double value) const;
  std::int64_t bytes() const;

 private:
  struct Answer {
    double value;  // Greater is better, under every objective.
    int pass;
  };
  struct Point {
    double chance;
    double value;
    int pass;
    int position;  // On the path, when it was reached.
    std::int64_t visit;
    double effort;
    double limit;  // Of its pass.
  };
  using Hull = absl::InlinedVector<Point, 1>;  // By ascending chance.

  void Account(double cost, double chance, double reward, Machine& machine) const;
  bool Visit(Machine& machine);
  bool IsAboveFloor(const Machine& machine);
  // The points that `chance` lies between, or twice the one that has it; null if outside them all.
  static std::pair<Point*, Point*> Around(Hull& hull, double chance);
  bool IsOutOfReach(Hash128 node, const Point& point);
  bool Admit(Hull& hull, const Point& point);
  bool IsOnPath(const Point& point, int path_length) const;
  void KeepPathOpen(const Machine& machine);
  bool NeedsSettling();
  bool Outdoes(double a, double b);
  bool WouldAccept(double value);

  Objective objective_ = Objective::kCheapest;
  bool value_only_falls_ = true;
  Floor* floor_ = nullptr;
  std::optional<Answer> answer_;
  absl::flat_hash_map<Hash128, Hull> nodes_;
  absl::flat_hash_map<Hash128, Hull> settled_;  // In the settling pass, the nodes of the others.
  bool settling_ = false;
  double narrowest_loss_ = 0;  // By which a prefix was dropped for being worse.
  std::int64_t points_ = 0;
  std::vector<std::int64_t> path_;  // The visits under way; `Control::kVisits` says how many.
  std::vector<bool> is_open_;       // By visit: it led to the limit or to a plan.

  int pass_ = 0;
  double limit_ = 0;
  double rise_ = 0;
  struct Tally {
    std::int64_t visits = 0;
    std::int64_t refusals = 0;
    std::int64_t repeats = 0;   // Of a visit in an earlier pass.
    std::int64_t revisits = 0;  // In a better way, of a node that this pass had already explored.
    std::optional<double> least_cut_effort;
    double best_cut_value = 0;
  } tally_;
};

}  // namespace htn
