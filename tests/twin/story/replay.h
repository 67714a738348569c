// Plays a story on a real `Runner`.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <set>
#include <string>

#include "htn/runner.h"
#include "tests/twin/story/game.h"

namespace htn::twin {

struct Setup {
  std::function<std::shared_ptr<client::PlannerLink>()> new_link;
  std::function<void()> break_stream;  // Of the latest link, if it has one.
  bool syncs = false;                  // Before each tick.
};

struct Replayed {
  Timeline timeline;
  std::vector<std::string> broken_rules;  // Of those that hold whatever the twin does.
  std::string error;                      // The first that a tick returned.
  std::set<int> sensing_ticks;            // In which a sensor was asked.
  int holds_seen = 0;
  std::int64_t most_search_steps = 0;  // In one tick.
};

Replayed Replay(const Story& story, const Setup& setup);

}  // namespace htn::twin
