// Starts to fetch memory that is about to be needed.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

namespace htn {

inline void Prefetch(const void* start, std::size_t bytes) {
  constexpr std::size_t kLine = 64;
  for (std::size_t at = 0; at < bytes; at += kLine) {
    __builtin_prefetch(static_cast<const char*>(start) + at);
    asm volatile("");  // GCC would drop a loop that only prefetches.
  }
}

// Of a long list, only the start.
template <typename T>
void Prefetch(std::span<T> items) {
  constexpr std::size_t kMostBytes = 512;
  Prefetch(items.data(), std::min(items.size_bytes(), kMostBytes));
}

}  // namespace htn
