// The entries of a world that have changed. It may hold too many, never too few.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <vector>

#include "planner/machine/listed_reads.h"

namespace htn {

class ChangeSet {
 public:
  void Add(Word variable, Words keys) {
    coarse_.AddChange(variable, keys);
    variables_ |= std::uint64_t{1} << variable % 64;
    if (keys.empty()) return;
    entries_.resize(kEntryWords);
    const ListedReads::Entry entry = ListedReads::EntryOf(ReadSet::HashOf(variable, keys));
    entries_[entry / 64] |= std::uint64_t{1} << entry % 64;
  }
  void AddEverything() {
    coarse_.AddEverything();
    variables_ = ~std::uint64_t{0};
    entries_.assign(kEntryWords, ~std::uint64_t{0});
  }
  ChangeSet& operator|=(const ChangeSet& other) {
    coarse_ |= other.coarse_;
    variables_ |= other.variables_;
    entries_.resize(std::max(entries_.size(), other.entries_.size()));
    std::transform(other.entries_.begin(), other.entries_.end(), entries_.begin(), entries_.begin(),
                   std::bit_or());
    return *this;
  }

  bool empty() const { return variables_ == 0; }
  const ReadSet& coarse() const { return coarse_; }
  // Both describe the same reads.
  bool Touches(const ReadSet& reads, const ListedReads& listed) const {
    if (!listed.is_known()) return reads.Overlaps(coarse_);
    if ((listed.variables & variables_) != 0) return reads.Overlaps(coarse_);
    return !entries_.empty() && std::ranges::any_of(listed.entries(), [this](auto entry) {
      return (entries_[entry / 64] >> entry % 64 & 1) != 0;
    });
  }

 private:
  static constexpr std::size_t kEntryWords = (std::size_t{1} << 16) / 64;

  ReadSet coarse_;
  std::uint64_t variables_ = 0;
  std::vector<std::uint64_t> entries_;  // A bit for each `ListedReads::Entry`, or empty.
};

}  // namespace htn
