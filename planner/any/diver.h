// Depth-first search of a chart.
#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "planner/any/chart.h"
#include "planner/any/strategy.h"

namespace htn::any {

// The methods of each task, those that can finish in the fewest steps first.
Chart::MethodOrder ShortestFirst(const Model& model);

class Diver final : public Strategy {
 public:
  Diver(Space& space, Chart::MethodOrder order) : space_(space), chart_(space, std::move(order)) {}

  bool Step() override {
    constexpr int kQuota = 8;
    return Step(kQuota, [](std::span<int>) {});
  }
  const Chart& chart() const override { return chart_; }
  std::int64_t bytes() const override { return chart_.bytes() + BytesOf(stack_); }
  bool IsGaining() override;

  // `reorder` may change the order in which a node's children are tried.
  template <class Reorder>
  bool Step(int quota, Reorder reorder) {
    if (stack_.empty()) return false;
    children_.clear();
    if (!chart_.Expand(stack_.back(), quota, children_)) stack_.pop_back();
    if (children_.size() > 1) PutFreshFirst();
    reorder(std::span(children_));
    stack_.insert(stack_.end(), children_.rbegin(), children_.rend());
    return true;
  }

 private:
  void PutFreshFirst();

  Space& space_;
  Chart chart_;
  std::vector<int> stack_ = {Chart::kStart};
  std::vector<int> children_;
  std::vector<std::pair<std::int64_t, int>> ranked_;
};

}  // namespace htn::any
