// Local search over dives, for requests where an early choice spoils a much later task, as when
// tasks share out scarce things. Each dive is short, and follows the best one so far except at a
// choice or two. One that gets at least as far takes its place. When that stops paying, all
// choices are drawn afresh.
#include <algorithm>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "planner/any/diver.h"

namespace htn::any {
namespace {

constexpr int kClimberQuota = 64;
constexpr std::int64_t kWorkPerDive = 30'000;  // Without getting further.
constexpr std::int64_t kDivesPerClimb = 200;   // Likewise.

class Climber final : public Strategy {
 public:
  explicit Climber(Space& space) : space_(space), shortest_first_(ShortestFirst(space.model)) {
    BeginClimb();
  }

  bool Step() override {
    if (idle_work_ > patience_) EndDive();
    const std::int64_t before = space_.work;
    const bool goes_on =
        diver_->Step(kClimberQuota, [this](std::span<int> children) { Choose(children); });
    idle_work_ += space_.work - before;
    return goes_on;
  }
  bool IsGaining() override { return IsRecord(std::min(dive_.rest, best_.rest)); }
  const Chart& chart() const override { return diver_->chart(); }
  std::int64_t bytes() const override {
    return diver_->bytes() + BytesOfTable(ranks_) + BytesOf(dive_.passed_over) +
           BytesOf(best_.passed_over);
  }

 private:
  using Choice = std::uint64_t;  // A hash of a step and its binding, whatever the state.

  struct Dive {
    std::int64_t rest = std::numeric_limits<std::int64_t>::max();  // The least that was reached.
    std::vector<Choice> passed_over;
    std::size_t passed_before = 0;  // How many of them came before that.
  };

  std::uint64_t Draw(std::uint64_t below) { return Hash128{}.Then(++draws_).low % below; }

  void Choose(std::span<int> children) {
    if (children.empty()) return;
    const Chart& dive = chart();
    if (children.size() > 1) {
      ranked_.clear();
      for (const int child : children) {
        const Chart::Node& node = dive.node(child);
        Hash128 hash = Hash128{}.Then(climbs_).Then(node.step);
        for (const int variable : space_.model.steps[node.step].live)
          hash = hash.Then(dive.frame(node)[variable]);
        const auto promoted = ranks_.find(hash.low);
        const auto drawn = static_cast<std::int64_t>(climbs_ % 2 == 0 ? hash.high >> 2 : 0);
        ranked_.push_back({promoted != ranks_.end() ? -promoted->second : drawn,
                           std::ssize(ranked_), child, hash.low});
      }
      std::sort(ranked_.begin(), ranked_.end());
      for (std::size_t i = 0; i < children.size(); ++i) {
        children[i] = ranked_[i].child;
        if (i > 0) dive_.passed_over.push_back(ranked_[i].choice);
      }
      space_.work += 3 * std::ssize(children);
    }
    if (const std::int64_t rest = dive.RestOf(dive.node(children.front())); rest < dive_.rest) {
      dive_.rest = rest;
      dive_.passed_before = dive_.passed_over.size();
      idle_work_ = 0;
    }
  }

  void EndDive() {
    idle_dives_ = dive_.rest < best_.rest ? 0 : idle_dives_ + 1;
    if (dive_.rest <= best_.rest) {
      best_ = std::move(dive_);
    } else {
      for (auto change = changes_.rbegin(); change != changes_.rend(); ++change) {
        change->second == 0 ? void(ranks_.erase(change->first))
                            : void(ranks_[change->first] = change->second);
      }
    }
    changes_.clear();
    const std::size_t choices =
        best_.passed_before > 0 ? best_.passed_before : best_.passed_over.size();
    if (choices == 0 || idle_dives_ > std::min<std::int64_t>(kDivesPerClimb, choices))
      return BeginClimb();
    for (std::uint64_t count = 1 + Draw(3); count > 0; --count) {
      const Choice choice = best_.passed_over[Draw(choices)];
      changes_.emplace_back(choice, std::exchange(ranks_[choice], draws_));
    }
    BeginDive();
  }

  void BeginClimb() {
    ++climbs_;
    ranks_.clear();
    best_ = {};
    idle_dives_ = 0;
    const std::int64_t round = (climbs_ + 1) / 2;
    patience_ = kWorkPerDive * (round & -round);
    BeginDive();
  }

  void BeginDive() {
    diver_.emplace(space_, shortest_first_);
    dive_ = {};
    idle_work_ = 0;
    space_.work += 4 * std::ssize(shortest_first_);
  }

  struct Ranked {
    friend auto operator<=>(const Ranked&, const Ranked&) = default;

    std::int64_t rank;
    std::int64_t place;
    int child;
    Choice choice;
  };

  Space& space_;
  const Chart::MethodOrder shortest_first_;
  std::optional<Diver> diver_;
  Dive dive_;
  Dive best_;
  absl::flat_hash_map<Choice, std::int64_t> ranks_;  // The highest is tried first.
  std::vector<std::pair<Choice, std::int64_t>>
      changes_;  // Since the best dive, with the old ranks.
  std::vector<Ranked> ranked_;
  std::int64_t draws_ = 0;
  std::int64_t climbs_ = 0;
  std::int64_t patience_ = 0;
  std::int64_t idle_work_ = 0;
  std::int64_t idle_dives_ = 0;
};

}  // namespace

std::unique_ptr<Strategy> Climb(Space& space) { return std::make_unique<Climber>(space); }

}  // namespace htn::any
