// Threads that a game lends to the planner, so that a large tick ends sooner. They change no plan
// and no history.
#pragma once

#include <functional>

namespace htn {

struct HelperThreads {
  int count = 0;  // Besides the thread that calls `Tick`.
  // Has the job run on another thread, and does not wait for it. If the job starts late or never,
  // or this throws, the tick does that share itself. A late job returns at once.
  std::function<void(std::function<void()> job)> start;
};

}  // namespace htn
