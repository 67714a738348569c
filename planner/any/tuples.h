// Numbers lists of integers from 0, in the order in which they are first added.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace htn::any {

template <class T>
std::int64_t BytesOf(const std::vector<T>& items) {
  return static_cast<std::int64_t>(items.capacity() * sizeof(T));
}

// By size, since a hash table's capacity may differ from run to run.
template <class Table>
std::int64_t BytesOfTable(const Table& table) {
  return static_cast<std::int64_t>(2 * table.size() * sizeof(typename Table::value_type));
}

class Tuples {
 public:
  using Tuple = std::span<const std::int32_t>;
  static constexpr int kAbsent = -1;

  struct Added {
    int number;
    bool is_new;
  };

  int Find(Tuple tuple) const { return slots_[SlotOf(tuple, Hash(tuple))].number; }

  // `tuple` must not be one of this set's own.
  Added Add(Tuple tuple) {
    const std::uint32_t hash = Hash(tuple);
    Slot& slot = slots_[SlotOf(tuple, hash)];
    if (slot.number != kAbsent) return {slot.number, false};
    slot = {hash, size()};
    items_.insert(items_.end(), tuple.begin(), tuple.end());
    starts_.push_back(items_.size());
    if (2 * starts_.size() > slots_.size()) Grow();
    return {size() - 1, true};
  }

  // Valid until the next `Add`.
  Tuple operator[](int number) const {
    return {items_.data() + starts_[number], items_.data() + starts_[number + 1]};
  }
  int size() const { return static_cast<int>(starts_.size()) - 1; }
  std::int64_t bytes() const { return BytesOf(items_) + BytesOf(starts_) + BytesOf(slots_); }

 private:
  struct Slot {
    std::uint32_t hash = 0;
    int number = kAbsent;
  };

  static std::uint32_t Hash(Tuple tuple) {
    std::uint64_t hash = 0;
    for (const std::int32_t item : tuple) {
      hash = ((hash ^ (hash >> 29)) + static_cast<std::uint32_t>(item) + 1) * 0x9e3779b97f4a7c15;
    }
    return hash >> 32;
  }

  std::size_t SlotOf(Tuple tuple, std::uint32_t hash) const {
    for (std::size_t i = hash;; ++i) {
      const Slot& slot = slots_[i &= slots_.size() - 1];
      if (slot.number == kAbsent) return i;
      if (slot.hash != hash) continue;
      const Tuple other = (*this)[slot.number];
      if (std::equal(tuple.begin(), tuple.end(), other.begin(), other.end(), std::equal_to()))
        return i;
    }
  }

  void Grow() {
    std::vector<Slot> slots(2 * slots_.size());
    for (const Slot& slot : slots_) {
      if (slot.number == kAbsent) continue;
      std::size_t i = slot.hash;
      while (slots[i &= slots.size() - 1].number != kAbsent) ++i;
      slots[i] = slot;
    }
    slots_.swap(slots);
  }

  std::vector<std::int32_t> items_;
  std::vector<std::uint32_t> starts_ = {0};
  std::vector<Slot> slots_ = std::vector<Slot>(64);
};

}  // namespace htn::any
