// The nodes that a best-first search has yet to expand. The least key is next, and of equal keys
// the earliest added.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <tuple>
#include <vector>

#include "planner/any/tuples.h"

namespace htn::any {

class OpenList {
 public:
  using Key = std::array<int, 3>;

  struct Entry {
    Key key;
    int node;
    std::int64_t serial;
  };

  bool empty() const { return entries_.empty(); }
  void Push(Key key, int node) {
    entries_.push_back({key, node, ++serial_});
    std::push_heap(entries_.begin(), entries_.end(), IsLater());
  }
  Entry Pop() {
    std::pop_heap(entries_.begin(), entries_.end(), IsLater());
    const Entry entry = entries_.back();
    entries_.pop_back();
    return entry;
  }
  std::int64_t bytes() const { return BytesOf(entries_); }

 private:
  struct IsLater {
    bool operator()(const Entry& a, const Entry& b) const {
      return std::tie(a.key[0], a.key[1], a.key[2], a.serial) >
             std::tie(b.key[0], b.key[1], b.key[2], b.serial);
    }
  };

  std::vector<Entry> entries_;
  std::int64_t serial_ = 0;
};

}  // namespace htn::any
