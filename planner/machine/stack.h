// A growable array that its user fills through a raw pointer, having reserved room beforehand.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>

namespace htn {

template <class T>
class Stack {
 public:
  T* begin() const { return items_.get(); }
  std::int64_t size() const { return top - begin(); }
  std::int64_t bytes() const { return (end_ - begin()) * static_cast<std::int64_t>(sizeof(T)); }
  bool HasRoom(std::int64_t count) const { return end_ - top >= count; }

  // Moves the items to where there is room for `count` more. Returns their old home, so that the
  // caller can still convert pointers into it.
  std::unique_ptr<T[]> Grow(std::int64_t count) {
    const std::int64_t used = size();
    const std::int64_t capacity = 2 * (used + count);
    auto grown = std::make_unique_for_overwrite<T[]>(capacity);
    top = std::copy_n(begin(), used, grown.get());
    end_ = grown.get() + capacity;
    items_.swap(grown);
    return grown;
  }

  T* top = nullptr;  // Just past the last item.

 private:
  T* end_ = nullptr;
  std::unique_ptr<T[]> items_;
};

}  // namespace htn
