// How long one agent keeps away from the actions that have been failing.
#pragma once

#include <algorithm>
#include <vector>

#include "htn/runner.h"

namespace htn::client {

class Backoff {
 public:
  // In a team, one member's failures do not hold up the others.
  struct Key {
    Word action = 0;
    Word performer = 0;

    friend bool operator==(const Key&, const Key&) = default;
  };

  bool Allows(Key key, Seconds now) const {
    const auto found = std::ranges::find(waits_, key, &Wait::key);
    return found == waits_.end() || found->until <= now;
  }

  void Failed(Key key, Seconds now, const RunnerOptions& options) {
    // Failures long past are no longer in a row, and their performer may be gone.
    std::erase_if(waits_, [&](const Wait& wait) {
      return wait.key != key && wait.until + kMemory * options.longest_backoff < now;
    });
    auto found = std::ranges::find(waits_, key, &Wait::key);
    if (found == waits_.end()) found = waits_.insert(found, {key, options.first_backoff / 2});
    found->length = std::min(2 * found->length, options.longest_backoff);
    found->until = now + found->length;
  }

  void Succeeded(Key key) {
    std::erase_if(waits_, [key](const Wait& wait) { return wait.key == key; });
  }

 private:
  static constexpr int kMemory = 100;  // In longest waits.

  struct Wait {
    Key key;
    Seconds length{0};
    Seconds until{0};
  };

  std::vector<Wait> waits_;
};

}  // namespace htn::client
