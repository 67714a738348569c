// Cyclic best-first search for cheaper plans. Nodes are kept by *stage*: the request's own tasks
// that are left, plus the landmarks still needed. A sweep takes the cheapest way out of each stage
// in turn, so it reaches the end however weak the bounds are. Each later sweep adds the next
// cheapest ways, as a widening beam would. With one stage it is A*.
#include <algorithm>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <tuple>
#include <vector>

#include "planner/any/diver.h"

namespace htn::any {
namespace {

constexpr int kSweeperQuota = 64;
constexpr std::int64_t kFirstPatience = 2'000;  // Nodes to expand in a stage before moving on.
constexpr double kEagerWeight = 3;

class Sweeper final : public Strategy {
 public:
  // `weight` multiplies the least cost of what is still to do.
  Sweeper(Space& space, bool has_stages, double weight)
      : space_(space),
        chart_(space, ShortestFirst(space.model)),
        has_stages_(has_stages),
        weight_(weight) {
    Push(Chart::kStart);
  }

  bool Step() override {
    if (stages_.empty()) return false;
    if (!stages_.contains(stage_) || ++waited_ > patience_) MoveOn();
    const int node = Pop();
    if (const int stage = StageOf(node); stage < stage_) {
      Enter(stage);
      Push(node);
      return true;
    }
    children_.clear();
    if (chart_.Expand(node, kSweeperQuota, children_)) Push(node);
    for (const int child : children_) Push(child);
    return true;
  }
  bool IsGaining() override { return false; }
  const Chart& chart() const override { return chart_; }
  std::int64_t bytes() const override {
    return chart_.bytes() + 2 * size_ * static_cast<std::int64_t>(sizeof(Entry));
  }

 private:
  struct Entry {
    friend bool operator>(const Entry& a, const Entry& b) {
      return std::tie(a.cost, a.rest, a.node) > std::tie(b.cost, b.rest, b.node);
    }

    double cost;
    std::int64_t rest;
    int node;
  };

  int StageOf(int number) {
    if (!has_stages_) return 0;
    const Chart::Node& node = chart_.node(number);
    space_.states.MoveTo(node.state);
    return chart_.RootStepsLeft(node) + space_.landmarks.NeededCount();
  }

  void Enter(int stage) {
    stage_ = stage;
    waited_ = 0;
  }

  // To the next stage that has nodes, or else back to the first.
  void MoveOn() {
    auto next = stages_.upper_bound(stage_);
    if (next == stages_.end()) {
      if (waited_ > patience_) patience_ += patience_ / 2;
      next = stages_.begin();
    }
    Enter(next->first);
  }

  void Push(int number) {
    const Chart::Node& node = chart_.node(number);
    std::vector<Entry>& heap = stages_[stage_];
    heap.push_back({chart_.CostBefore(node) + weight_ * chart_.LeastCostAfter(node),
                    chart_.RestOf(node), number});
    std::push_heap(heap.begin(), heap.end(), std::greater());
    ++size_;
    space_.work += 4;
  }

  int Pop() {
    std::vector<Entry>& heap = stages_[stage_];
    std::pop_heap(heap.begin(), heap.end(), std::greater());
    const int node = heap.back().node;
    heap.pop_back();
    if (heap.empty()) stages_.erase(stage_);
    --size_;
    space_.work += 4;
    return node;
  }

  Space& space_;
  Chart chart_;
  const bool has_stages_;
  const double weight_;
  std::map<int, std::vector<Entry>, std::greater<>> stages_;  // None is empty.
  int stage_ = std::numeric_limits<int>::max();
  std::int64_t size_ = 0;
  std::int64_t waited_ = 0;
  std::int64_t patience_ = kFirstPatience;
  std::vector<int> children_;
};

}  // namespace

std::unique_ptr<Strategy> Sweep(Space& space) { return std::make_unique<Sweeper>(space, true, 1); }

std::unique_ptr<Strategy> SweepEagerly(Space& space) {
  return std::make_unique<Sweeper>(space, true, kEagerWeight);
}

std::unique_ptr<Strategy> TakeCheapestFirst(Space& space) {
  return std::make_unique<Sweeper>(space, false, 1);
}

}  // namespace htn::any
