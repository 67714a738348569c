#include "planner/any/relaxation.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace htn::any {
namespace {

// Sums can double at each level. Past this they are all alike, and the first rule found is best.
constexpr int kMaxCost = 4096;

}  // namespace

Relaxation::Relaxation(Space& space, Grounding& grounding)
    : space_(space),
      grounding_(grounding),
      first_use_(grounding.point_count() + 1),
      last_rules_(grounding.point_count(), Grounding::kNone),
      best_rules_(grounding.point_count()),
      buckets_(kMaxCost + 1),
      marks_(grounding.point_count()) {
  const std::vector<Grounding::Rule>& rules = grounding.rules();
  for (const Grounding::Rule& rule : rules) {
    if (rule.first_part == rule.end_part) free_rules_.push_back(static_cast<int>(unpriced_.size()));
    earlier_rules_.push_back(
        std::exchange(last_rules_[rule.head], static_cast<int>(unpriced_.size())));
    unpriced_.push_back({rule.end_part - rule.first_part, rule.is_action ? 1 : 0});
    for (const int part : grounding.PartsOf(rule)) ++first_use_[part];
  }
  std::partial_sum(first_use_.begin(), first_use_.end(), first_use_.begin());
  uses_.resize(first_use_.back());
  for (auto rule = static_cast<int>(rules.size()) - 1; rule >= 0; --rule) {
    for (const int part : grounding.PartsOf(rules[rule])) uses_[--first_use_[part]] = rule;
  }
  space_.work += std::ssize(uses_);
}

inline void Relaxation::Offer(int point, int cost, int rule) {
  if (cost >= costs_[point]) return;
  costs_[point] = cost;
  best_rules_[point] = rule;
  buckets_[cost].push_back(point);
}

// Dijkstra's algorithm as Knuth extended it to rules.
void Relaxation::Price() {
  const std::vector<Grounding::Rule>& rules = grounding_.rules();
  state_ = space_.states.current();
  pending_ = unpriced_;
  costs_.assign(grounding_.point_count(), kHopeless);
  const std::vector<int>& fact_points = grounding_.fact_points();
  for (Fact fact = 0; fact < std::ssize(fact_points); ++fact) {
    if (fact_points[fact] != Grounding::kNone && space_.atoms.Holds(fact)) {
      Offer(fact_points[fact], 0, Grounding::kNone);
    }
  }
  for (const int rule : free_rules_) Offer(rules[rule].head, pending_[rule].cost, rule);
  for (int cost = 0; cost <= kMaxCost; ++cost) {
    std::vector<int>& bucket = buckets_[cost];
    for (std::size_t i = 0; i < bucket.size(); ++i) {
      const int point = bucket[i];
      if (costs_[point] != cost) continue;
      for (int use = first_use_[point]; use < first_use_[point + 1]; ++use) {
        Pending& rule = pending_[uses_[use]];
        rule.cost = std::min(rule.cost + cost, kMaxCost);
        if (--rule.missing == 0) Offer(rules[uses_[use]].head, rule.cost, uses_[use]);
      }
    }
    bucket.clear();
  }
  space_.work +=
      (std::ssize(uses_) + std::ssize(costs_) + std::ssize(fact_points)) / 3 + kMaxCost / 16;
}

// Returns false if the point cannot be reached.
bool Relaxation::Want(int point) {
  if (point == Grounding::kNone || costs_[point] == kHopeless) return false;
  if (std::exchange(marks_[point], mark_) != mark_) wanted_.push_back(point);
  return true;
}

int Relaxation::Estimate(const Chart& chart, const Chart::Node& node) {
  if (state_ != space_.states.current()) Price();
  const std::vector<Grounding::Rule>& rules = grounding_.rules();
  ++mark_;
  wanted_.clear();
  if (!Want(grounding_.PointOf(chart, node))) return kHopeless;
  for (int call = chart.table(node.table).first_caller; call != Chart::kNone;
       call = chart.table(chart.node(call).table).first_caller) {
    const int point = grounding_.PointOf(chart, chart.node(call));
    if (point == Grounding::kNone) return kHopeless;
    int best = Grounding::kNone;  // The call itself is under way, so only what follows it counts.
    for (int rule = last_rules_[point]; rule != Grounding::kNone; rule = earlier_rules_[rule]) {
      const int next = grounding_.PartsOf(rules[rule]).back();
      if (best == Grounding::kNone || costs_[next] < costs_[best]) best = next;
      ++space_.work;
    }
    if (!Want(best)) return kHopeless;
  }
  for (int goal = 0; goal < space_.landmarks.goal_count(); ++goal) {
    const Fact fact = space_.landmarks.fact(goal);
    if (!space_.atoms.Holds(fact) && !Want(grounding_.PointOf(fact))) return kHopeless;
  }
  int steps = 0;
  for (std::size_t i = 0; i < wanted_.size(); ++i) {
    if (costs_[wanted_[i]] == 0) continue;
    const Grounding::Rule& rule = rules[best_rules_[wanted_[i]]];
    steps += rule.is_action ? 1 : 0;
    for (const int part : grounding_.PartsOf(rule)) Want(part);
  }
  space_.work += std::ssize(wanted_) + space_.landmarks.goal_count() / 4;
  return steps;
}

std::int64_t Relaxation::bytes() const {
  return BytesOf(first_use_) + BytesOf(uses_) + BytesOf(free_rules_) + 2 * BytesOf(unpriced_) +
         5 * BytesOf(best_rules_) + BytesOf(earlier_rules_) + BytesOf(marks_);
}

}  // namespace htn::any
