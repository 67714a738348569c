// What a guard has read, more exactly than a `ReadSet` can say. Where hundreds of a table's entries
// change in a tick, nearly every `ReadSet` overlaps with one of them by chance.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "planner/machine/read_set.h"

namespace htn {

class ListedReads {
 public:
  using Entry = std::uint16_t;

  static Entry EntryOf(std::uint64_t hash) { return static_cast<Entry>(hash >> 48); }

  void Clear() { count_ = 0; }
  // From then on only the `ReadSet` tells.
  void GiveUp() { count_ = kUnknown; }
  // `bits` gets the entry too.
  void AddEntry(std::uint64_t hash, ReadSet& bits) {
    const bool may_be_listed = !bits.AddHash(hash);
    if (!is_known() || (may_be_listed && std::ranges::count(entries(), EntryOf(hash)) > 0)) return;
    if (count_ < entries_.size()) entries_[count_] = EntryOf(hash);
    ++count_;
  }
  void Assign(const ListedReads& other) {
    variables = other.variables;
    count_ = other.count_;
    if (count_ > 0) entries_ = other.entries_;
  }

  bool is_known() const { return count_ < kUnknown; }
  std::span<const Entry> entries() const { return {entries_.data(), count_}; }

  std::uint64_t variables = 0;  // Those that were read whole, as by `ReadSet::Fold`.

 private:
  static constexpr std::uint16_t kUnknown = 28;

  std::uint16_t count_ = kUnknown;
  std::array<Entry, kUnknown - 1> entries_{};
};

// Takes a guard's reads of entries in place of `Machine::reads`.
struct EntryLog {
  void Add(std::uint64_t hash) { list.AddEntry(hash, bits); }

  ListedReads list;
  ReadSet bits;
};

}  // namespace htn
