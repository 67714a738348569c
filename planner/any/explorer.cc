// Best-first width search (after Lipovetzky and Geffner, 2017), applied to each loop of the
// hierarchy: a turn of a loop that brings about nothing which earlier turns did not is put off.
// Other nodes go by the landmarks still needed, and then by the steps still to take.
#include <algorithm>
#include <array>
#include <limits>
#include <vector>

#include "planner/any/diver.h"
#include "planner/any/open_list.h"

namespace htn::any {
namespace {

constexpr int kExplorerQuota = 64;
constexpr int kFar = std::numeric_limits<int>::max();

// What stands for the steps still to take.
enum class Distance : std::uint8_t {
  kOwn,         // A node's fewest: finish what is begun before beginning more.
  kLeastSoFar,  // The least of those on its path: breadth first, until a branch gets further.
};

class Explorer final : public Strategy {
 public:
  Explorer(Space& space, Distance distance)
      : space_(space), chart_(space, ShortestFirst(space.model)), distance_(distance) {
    open_.Push({0, 0, kFar}, Chart::kStart);
  }

  bool Step() override {
    if (open_.empty()) return false;
    const OpenList::Entry entry = open_.Pop();
    children_.clear();
    const bool has_more = chart_.Expand(entry.node, kExplorerQuota, children_);
    const int needed = children_.empty() ? 0 : space_.landmarks.NeededCount();
    const std::int64_t most = distance_ == Distance::kLeastSoFar ? entry.key[2] : kFar;
    for (const int child : children_) {
      const Chart::Node& node = chart_.node(child);
      const auto rest = static_cast<int>(std::min(chart_.RestOf(node), most));
      open_.Push({IsNovel(node, needed) ? 0 : 1, needed, rest}, child);
      least_ = std::min(least_, std::int64_t{needed} + rest);
      space_.work += 4;
    }
    if (has_more) open_.Push(entry.key, entry.node);
    return true;
  }
  bool IsGaining() override { return IsRecord(least_); }
  const Chart& chart() const override { return chart_; }
  std::int64_t bytes() const override { return chart_.bytes() + features_.bytes() + open_.bytes(); }

 private:
  // A tail call's state is the current one.
  bool IsNovel(const Chart::Node& node, int needed) {
    if (node.kind != Chart::Node::Kind::kTailCall || node.origin == Chart::kNone) return true;
    const any::Step& step = space_.model.steps[node.step];
    constexpr int kTask = -2;
    constexpr int kAtom = -1;
    bool is_novel = false;
    const auto note = [&](int position, int feature) {
      space_.work += 2;
      is_novel |=
          features_.Add(std::array{node.table, step.callee, needed, position, feature}).is_new;
    };
    note(kTask, 0);
    for (int i = 0; i < std::ssize(step.arguments); ++i)
      note(i, step.arguments[i].In(chart_.frame(node)));
    space_.states.ForEachFlip(chart_.node(node.origin).state, node.state, [&](int atom) {
      if (space_.atoms.IsTrue(atom)) note(kAtom, atom);
    });
    return is_novel;
  }

  Space& space_;
  Chart chart_;
  const Distance distance_;
  std::int64_t least_ = kFar;
  OpenList open_;
  Tuples features_;
  std::vector<int> children_;
};

}  // namespace

std::unique_ptr<Strategy> ExploreBroadly(Space& space) {
  return std::make_unique<Explorer>(space, Distance::kLeastSoFar);
}

std::unique_ptr<Strategy> ExploreGreedily(Space& space) {
  return std::make_unique<Explorer>(space, Distance::kOwn);
}

}  // namespace htn::any
