#include "planner/search/utility_bounds.h"

#include <algorithm>
#include <limits>
#include <queue>

namespace htn {
namespace {

constexpr double kUnbounded = std::numeric_limits<double>::infinity();
constexpr std::int64_t kMostRounds = 4;  // Over a component's ways, before a loop is taken to pay.

// The least value of what follows, at which to take the way first gains nothing.
double BreakEven(const UtilityBounds::Way& way) {
  if (way.chance < 1) return way.gain / (1 - way.chance);
  return way.gain > 0 ? kUnbounded : -kUnbounded;
}

}  // namespace

std::pair<int, bool> UtilityBounds::AddNode(Hash128 node) {
  const auto [entry, is_new] = numbers_.try_emplace(node, node_count());
  return {entry->second, is_new};
}

std::optional<int> UtilityBounds::Find(Hash128 node) const {
  const auto found = numbers_.find(node);
  return found == numbers_.end() ? std::nullopt : std::optional(found->second);
}

double UtilityBounds::Best(int node, double value, double chance) const {
  if (bounds_[node] == -kUnbounded) return -kUnbounded;
  return chance == 0 ? value : value + chance * bounds_[node];
}

std::int64_t UtilityBounds::Solve() {
  Graph next(node_count());
  ways_into_.resize(node_count());
  for (int i = 0; i < std::ssize(ways_); ++i) {
    next[ways_[i].from].push_back(ways_[i].to);
    ways_into_[ways_[i].to].push_back(i);
  }
  bounds_.assign(node_count(), -kUnbounded);
  bounds_[kEnd] = 0;

  const Components components(next);
  for (const std::vector<int>& members : components.members) {
    const auto leads_to_plan = [&](int node) { return bounds_[node] > -kUnbounded; };
    if (std::ranges::none_of(members, leads_to_plan)) continue;
    if (components.on_cycle[members.front()]) SolveLoops(members, components.of);
    for (const int node : members) {
      for (const int i : ways_into_[node]) {
        if (components.of[ways_[i].from] != components.of[node]) Follow(ways_[i]);
      }
    }
  }
  ways_ = std::vector<Way>();
  ways_into_ = Graph();
  return followed_;
}

void UtilityBounds::SolveLoops(const std::vector<int>& members,
                               const std::vector<int>& component_of) {
  double break_even = -kUnbounded;
  std::int64_t way_count = 0;
  for (const int node : members) {
    for (const int i : ways_into_[node]) {
      if (component_of[ways_[i].from] != component_of[node]) continue;
      break_even = std::max(break_even, BreakEven(ways_[i]));
      ++way_count;
    }
  }
  // A way may gain although no whole loop does, so a floor of 0 is worth trying first.
  for (const double floor : {std::min(break_even, 0.0), break_even, kUnbounded}) {
    for (const int node : members) bounds_[node] = std::max(bounds_[node], floor);
    if (Spread(members, component_of, kMostRounds * way_count)) return;
  }
}

// Returns false if the bounds are still rising after `most_ways`.
bool UtilityBounds::Spread(const std::vector<int>& members, const std::vector<int>& component_of,
                           std::int64_t most_ways) {
  const std::int64_t last = followed_ + most_ways;
  std::priority_queue<std::pair<double, int>> risen;
  for (const int node : members) risen.emplace(bounds_[node], node);
  while (!risen.empty()) {
    if (followed_ > last) return false;
    const auto [bound, node] = risen.top();
    risen.pop();
    if (bound < bounds_[node]) continue;
    for (const int i : ways_into_[node]) {
      const int from = ways_[i].from;
      if (component_of[from] == component_of[node] && Follow(ways_[i])) {
        risen.emplace(bounds_[from], from);
      }
    }
  }
  return true;
}

// Returns whether that raised the bound of the node that the way leaves.
bool UtilityBounds::Follow(const Way& way) {
  ++followed_;
  const double worth = Best(way.to, way.gain, way.chance);
  if (worth <= bounds_[way.from]) return false;
  bounds_[way.from] = worth;
  return true;
}

std::int64_t UtilityBounds::bytes() const {
  return static_cast<std::int64_t>(2 * numbers_.size() * sizeof(std::pair<Hash128, int>) +
                                   ways_.size() * sizeof(Way) + bounds_.size() * sizeof(double));
}

}  // namespace htn
