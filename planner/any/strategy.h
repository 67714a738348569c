// One order in which to expand a chart's nodes. Each is complete, given time and memory.
#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <span>

namespace htn::any {

class Chart;
struct Space;

class Strategy {
 public:
  // Gives null if the strategy would only repeat another.
  using Maker = std::unique_ptr<Strategy> (*)(Space&);

  virtual ~Strategy() = default;

  // Does a bounded piece of work. Returns false if no node is left, which proves there is no plan.
  virtual bool Step() = 0;
  // Asked after each turn: whether it has earned another at once.
  virtual bool IsGaining() = 0;
  virtual const Chart& chart() const = 0;
  virtual std::int64_t bytes() const = 0;

 protected:
  // Whether this is the least distance from the end that it has reported.
  bool IsRecord(std::int64_t distance) {
    const bool is_record = distance < record_;
    if (is_record) record_ = distance;
    return is_record;
  }

 private:
  std::int64_t record_ = std::numeric_limits<std::int64_t>::max();
};

std::unique_ptr<Strategy> DiveShortestFirst(Space& space);  // diver.h
std::unique_ptr<Strategy> DiveAsListed(Space& space);
std::unique_ptr<Strategy> ExploreBroadly(Space& space);  // explorer.cc
std::unique_ptr<Strategy> ExploreGreedily(Space& space);
std::unique_ptr<Strategy> FollowRelaxedPlans(Space& space);  // guide.cc
std::unique_ptr<Strategy> Climb(Space& space);               // climber.cc
// These three need a `Space::cost_limit`.
std::unique_ptr<Strategy> Sweep(Space& space);  // sweeper.cc
std::unique_ptr<Strategy> SweepEagerly(Space& space);
std::unique_ptr<Strategy> TakeCheapestFirst(Space& space);

// In the order of their turns.
inline constexpr Strategy::Maker kStrategies[] = {
    DiveShortestFirst, ExploreBroadly, DiveAsListed, ExploreGreedily, FollowRelaxedPlans, Climb};
// Likewise, for cheaper plans.
inline constexpr Strategy::Maker kImprovers[] = {
    Sweep, SweepEagerly, TakeCheapestFirst, ExploreGreedily, FollowRelaxedPlans, ExploreBroadly};

}  // namespace htn::any
