// A timeout as a point on a clock.
#pragma once

#include <algorithm>
#include <chrono>

#include "htn/fields.h"

namespace htn::client {

template <typename Clock>
typename Clock::time_point DeadlineAfter(Seconds timeout) {
  constexpr Seconds kLongest = std::chrono::years(1);  // Keeps the sum within the clock's range.
  return Clock::now() + std::chrono::duration_cast<typename Clock::duration>(
                            std::clamp(timeout, Seconds(0), kLongest));
}

}  // namespace htn::client
