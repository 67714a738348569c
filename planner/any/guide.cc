// Greedy best-first search by relaxed plans. A node is estimated only when it is expanded. Until
// then it has its parent's estimate, less one if it did something that the parent's plan wanted.
#include <algorithm>
#include <limits>
#include <optional>
#include <vector>

#include "planner/any/diver.h"
#include "planner/any/open_list.h"
#include "planner/any/relaxation.h"

namespace htn::any {
namespace {

class Guide final : public Strategy {
 public:
  explicit Guide(Space& space)
      : space_(space), chart_(space, ShortestFirst(space.model)), grounding_(space) {
    open_.Push({}, Chart::kStart);
  }

  bool Step() override {
    if (!relaxation_) {
      if (grounding_.Advance()) relaxation_.emplace(space_, grounding_);
      return true;
    }
    if (open_.empty()) return false;
    const OpenList::Entry entry = open_.Pop();
    const Chart::Node node = chart_.node(entry.node);
    children_.clear();
    if (chart_.Expand(entry.node, std::numeric_limits<int>::max(), children_))
      open_.Push(entry.key, entry.node);
    if (children_.empty()) return true;
    const int estimate = relaxation_->Estimate(chart_, node);
    least_ = std::min(least_, estimate);
    for (const int child : children_) {
      const Chart::Node& next = chart_.node(child);
      bool helps = false;
      space_.states.ForEachFlip(node.state, next.state, [&](int atom) {
        helps |= relaxation_->IsWanted(FactOf(atom, !space_.atoms.IsTrue(atom)));
      });
      const int cost = relaxation_->CostOf(chart_, next);
      // Another caller of its table may have hope, so a hopeless node is only put off.
      const int guess = cost == Relaxation::kHopeless ? cost : estimate - (helps ? 1 : 0);
      open_.Push({guess, -entry.node, cost}, child);
    }
    return true;
  }
  bool IsGaining() override { return IsRecord(least_); }
  const Chart& chart() const override { return chart_; }
  std::int64_t bytes() const override {
    return chart_.bytes() + grounding_.bytes() + (relaxation_ ? relaxation_->bytes() : 0) +
           open_.bytes();
  }

 private:
  Space& space_;
  Chart chart_;
  Grounding grounding_;
  std::optional<Relaxation> relaxation_;
  int least_ = Relaxation::kHopeless;
  OpenList open_;
  std::vector<int> children_;
};

}  // namespace

std::unique_ptr<Strategy> FollowRelaxedPlans(Space& space) {
  return std::make_unique<Guide>(space);
}

}  // namespace htn::any
