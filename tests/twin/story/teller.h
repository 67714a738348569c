// Makes up a story while the twin plays it, so that what happens can be aimed at the running plans.
#pragma once

#include <cstdint>
#include <set>
#include <span>

#include "tests/twin/match/situation.h"
#include "tests/twin/story/game.h"

namespace htn::twin {

struct Telling {
  Story story;
  Timeline timeline;  // The twin's.
  Marks marks;
  std::set<int> restless_ticks;  // In which planning stopped at the limit on new plans.
};

// The releases must outlive the story.
Telling Tell(std::span<const Release> releases, std::uint64_t seed);

}  // namespace htn::twin
