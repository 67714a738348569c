// One order in which to expand a chart's nodes.
#pragma once

#include <cstdint>
#include <memory>

#include "planner/any/chart.h"

namespace htn::any {

class Strategy {
 public:
  virtual ~Strategy() = default;

  // Does a bounded piece of work. Returns false if no node is left, which proves there is no plan.
  virtual bool Step() = 0;
  virtual const Chart& chart() const = 0;
  virtual std::int64_t bytes() const = 0;
  // Whether it has met so few choices that any other order would have done the same.
  virtual bool IsForced() const { return false; }
};

// What an explorer takes as a node's distance from the end.
enum class Distance : std::uint8_t {
  kOwn,         // Its fewest steps: finish what is begun before beginning more.
  kLeastSoFar,  // The least of those on its path: breadth first, until a branch gets further.
};

// Besides these there is the `Diver`. Each has a source file that describes it.
std::unique_ptr<Strategy> Explore(Space& space, Distance distance);
std::unique_ptr<Strategy> FollowRelaxedPlans(Space& space);
std::unique_ptr<Strategy> Climb(Space& space);

}  // namespace htn::any
