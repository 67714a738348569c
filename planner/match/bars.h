// The calls that one agent keeps away from because they have failed.
#pragma once

#include <algorithm>
#include <chrono>
#include <vector>

#include "planner/match/vocabulary.h"
#include "planner/search/past.h"

namespace htn::match {

class Bars {
 public:
  // One that has ended is remembered, so that the next failure in a row is barred for longer.
  struct Bar {
    ShortList call;  // In the game's words.
    Time length{0};
    Time until{0};
    bool stands = false;
  };

  bool Has(const ShortList& call) const {
    return std::ranges::any_of(list,
                               [&](const Bar& bar) { return bar.stands && bar.call == call; });
  }

  // Returns when the bar ends. With `first` equal to `longest` there is no doubling.
  Time Fail(const ShortList& call, Time now, Time first, Time longest) {
    const auto is_old = [&](const Bar& bar) {
      return !bar.stands && bar.call != call &&
             (list.size() > kMostRemembered || (now - bar.until) / kMemory > longest);
    };
    if (const auto old = std::ranges::find_if(list, is_old); old != list.end()) list.erase(old);
    auto bar = std::ranges::find(list, call, &Bar::call);
    if (bar == list.end()) bar = list.insert(bar, {call});
    bar->length = std::min(std::max(2 * bar->length, first), longest);
    bar->until = now + bar->length;
    bar->stands = true;
    return bar->until;
  }

  // Returns whether a bar that stood has gone.
  bool Succeed(const ShortList& call) {
    const bool stood = Has(call);
    std::erase_if(list, [&](const Bar& bar) { return bar.call == call; });
    return stood;
  }

  // Ends those whose time is up, and returns whether there were any.
  bool End(Time now) {
    bool has_ended = false;
    for (Bar& bar : list) has_ended |= bar.until <= now && std::exchange(bar.stands, false);
    return has_ended;
  }

  std::vector<Bar> list;

 private:
  static constexpr std::size_t kMostRemembered = 256;
  static constexpr int kMemory = 100;  // In longest bars.
};

}  // namespace htn::match
