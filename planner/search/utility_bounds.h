// Upper bounds, for `best_utility`, on what the rest of a plan can earn from each node.
//
// The optimiser's survey lists every node and every way from one to the next. A way with gain G and
// chance P, to a node whose rest is worth F, is worth G + P * F. The bounds allow loops that the
// ancestor rule forbids, so they are exact wherever the best rest has no loop.
//
// Components are solved from the ends of plans backwards, each best first, as by Dijkstra's
// algorithm. A loop that risks failing pays when what follows it is a great enough loss, so inside
// a component no bound is put below a floor at which none pays. It takes O(ways * log(nodes)) time.
#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "planner/base/hash128.h"
#include "planner/compiler/components.h"

namespace htn {

class UtilityBounds {
 public:
  static constexpr int kStart = 0;  // Before the first call.
  static constexpr int kEnd = 1;    // After the last step of any plan.

  struct Way {
    int from;
    int to;
    double gain;
    double chance;
  };

  void Clear() { *this = {}; }
  // Returns the node's number, and whether it is new.
  std::pair<int, bool> AddNode(Hash128 node);
  void AddWay(const Way& way) { ways_.push_back(way); }
  // Once all ways are added. Returns how many times it followed one.
  std::int64_t Solve();

  std::optional<int> Find(Hash128 node) const;
  // The most that a plan can be worth if it reaches `node` with this value and chance. It is minus
  // infinity if no plan goes on from there, and may be infinity.
  double Best(int node, double value, double chance) const;
  int node_count() const { return static_cast<int>(numbers_.size()) + 2; }
  std::int64_t bytes() const;

 private:
  void SolveLoops(const std::vector<int>& members, const std::vector<int>& component_of);
  bool Spread(const std::vector<int>& members, const std::vector<int>& component_of,
              std::int64_t most_ways);
  bool Follow(const Way& way);

  absl::flat_hash_map<Hash128, int> numbers_;
  std::vector<Way> ways_;
  Graph ways_into_;  // By node: positions in `ways_`.
  std::vector<double> bounds_;
  std::int64_t followed_ = 0;
};

}  // namespace htn
