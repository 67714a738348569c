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
// hull of the node's (P, U) points. A loop with a chance or a reward in it may pay, so there a node
// also includes the calls that the ancestor rule keeps it from making again.
//
// Rewards leave little to drop, so the passes take turns with a survey, which lists every node once
// and is given up if it outlasts its turn or meets an error. Once one is complete, a prefix is also
// dropped if it cannot beat the answer even with the best rest (see utility_bounds.h). One pass
// then follows only the prefixes that could be best of all, and that usually finds the best plan.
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
#include "planner/compiler/analysis.h"
#include "planner/machine/event.h"
#include "planner/search/utility_bounds.h"

namespace htn {

class Optimizer final : public Listener {
 public:
  struct Floor {
    double value = 0;  // Greater is better, under every objective.
    std::optional<double> best_cut;
  };

  // The analysis must last until the end of the search.
  void Begin(Objective objective, const Analysis& analysis);
  // After `Begin`, and after each plan: the next plan ends the descent, however poor it is. No
  // prefix is dropped unless it is sure to end below the floor.
  void OfferAll(Floor& floor);
  // The machine is in the agent's first state.
  void BeginPass(Machine& machine);
  bool Hear(const Event& event, Machine& machine) override;

  // The machine has a whole plan. Returns whether that is the answer now.
  bool Offer(const Machine& machine);
  // Whether the pass ends at the first plan that `Offer` accepts.
  bool needs_one_plan() const { return stage_ == Stage::kFirstPlan || stage_ == Stage::kSettling; }
  // The machine has met an error or a limit. Returns whether that ends only the pass.
  bool Overlooks();
  // Ends a pass. Returns false if the answer is final.
  bool NeedsAnotherPass(Machine& machine);
  // These two are for pass 0.
  bool RefusesOneIn(std::int64_t visits) const { return tally_.refusals * visits > tally_.visits; }
  void Forget();

  bool has_answer() const { return answer_.has_value(); }
  double answer_value() const;  // As the objective counts it.
  // Whether the answer is better, beyond a tie, than a plan with that `answer_value`.
  bool Beats(double value) const;
  std::int64_t bytes() const;

  std::int64_t first_turn = 256;  // The visits that the passes make before the first survey.

 private:
  enum class Stage : std::uint8_t { kFirstPlan, kRising, kSurvey, kDive, kSettling };

  // A visit that is under way.
  struct Place {
    std::int64_t visit;  // In the survey, the node's number.
    std::int64_t heap = 0;
    Hash128 loops;  // The sum of the unfinished nodes that it must not come back to.
  };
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
  bool IsAboveFloor(const Machine& machine);
  bool Visit(const Event& event, Machine& machine);
  Hash128 LoopsOf(const Event& event, Hash128 node, const Machine& machine) const;
  void Enter(const Place& place, Machine& machine);
  bool EndTurn(Machine& machine);
  bool Survey(Hash128 node, Machine& machine);
  void AddWayTo(int node, const Machine& machine);
  void EndSurvey(Machine& machine);
  bool IsPromising(Hash128 node, const Point& point);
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
  const Analysis* analysis_ = nullptr;
  bool value_only_falls_ = true;
  Floor* floor_ = nullptr;
  Stage stage_ = Stage::kFirstPlan;
  std::optional<Answer> answer_;
  absl::flat_hash_map<Hash128, Hull> nodes_;
  absl::flat_hash_map<Hash128, Hull> settled_;  // In the settling pass, the nodes of the others.
  double narrowest_loss_ = 0;                   // By which a prefix was dropped for being worse.
  std::int64_t points_ = 0;
  std::vector<Place> path_;    // `Control::kVisits` says how long it is.
  std::vector<bool> is_open_;  // By visit: it led to the limit or to a plan.

  UtilityBounds bounds_;
  bool may_survey_ = false;
  bool has_bounds_ = false;
  std::int64_t turn_ = 0;  // Its length, in visits.
  std::int64_t turn_left_ = 0;
  std::vector<bool> has_dived_;  // By node.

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
