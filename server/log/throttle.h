// Keeps events that callers can cause at will from flooding the log. Safe to share between threads.
#pragma once

#include <chrono>
#include <mutex>

namespace htn::server::log {

class Throttle {
 public:
  // Whether to write this event.
  bool Allow(std::chrono::steady_clock::time_point now = std::chrono::steady_clock::now()) {
    const std::lock_guard lock(mutex_);
    if (now >= period_end_) {
      period_end_ = now + kPeriod;
      left_ = kLinesInPeriod;
    }
    return left_ > 0 && left_-- > 0;
  }

 private:
  static constexpr std::chrono::seconds kPeriod{10};
  static constexpr int kLinesInPeriod = 10;

  std::mutex mutex_;
  std::chrono::steady_clock::time_point period_end_;  // Guarded by `mutex_`.
  int left_ = 0;                                      // Guarded by `mutex_`.
};

}  // namespace htn::server::log
