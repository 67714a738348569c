// The values of costly expressions that depend on the world alone, and on at most one object or
// enum member. Each is worked out once for all the agents who need it, until what it reads changes.
//
// Finding one is charged the steps that working it out took, and is a miss if those would cross a
// limit. So a search ends the same way whoever has searched before it.
#pragma once

#include <cstdint>
#include <vector>

#include "htn/value.h"
#include "planner/machine/read_set.h"

namespace htn {

class SharedValues {
 public:
  struct Entry {
    std::uint64_t age = 0;
    std::int64_t steps = 0;
    Datum value{};
  };

  void Clear() { sites_.clear(); }
  // `variable` is as for a `ReadSet`.
  void NoteChange(Word variable) {
    if (sites_.empty()) return;
    changed_.AddVariable(variable);
    has_changed_ = true;
  }

  // Null if it is yet to be worked out.
  const Entry* Find(int site, Word key) {
    if (has_changed_) [[unlikely]] {
      Expire();
    }
    if (site >= std::ssize(sites_) || key >= std::ssize(sites_[site].entries)) return nullptr;
    const Entry& entry = sites_[site].entries[key];
    return entry.age == sites_[site].age ? &entry : nullptr;
  }

  // The entry for the caller to fill in. Null if there are too many.
  Entry* Add(int site, Word key, const ReadSet& reads) {
    if (site >= std::ssize(sites_)) sites_.resize(site + 1);
    Site& own = sites_[site];
    if (key >= std::ssize(own.entries)) {
      if (bytes() + 2 * key * std::int64_t{sizeof(Entry)} > kMostBytes) return nullptr;
      own.entries.resize(key + key / 2 + 1);
    }
    own.reads = &reads;
    own.entries[key].age = own.age;
    return &own.entries[key];
  }

  std::int64_t bytes() const {
    std::size_t count = 0;
    for (const Site& site : sites_) count += site.entries.capacity();
    return static_cast<std::int64_t>(count * sizeof(Entry));
  }

 private:
  static constexpr std::int64_t kMostBytes = 64 << 20;

  struct Site {
    const ReadSet* reads = nullptr;
    std::uint64_t age = 1;  // Only the entries of this age count.
    std::vector<Entry> entries;
  };

  void Expire() {
    for (Site& site : sites_) site.age += site.reads != nullptr && site.reads->Overlaps(changed_);
    changed_ = {};
    has_changed_ = false;
  }

  std::vector<Site> sites_;
  ReadSet changed_;
  bool has_changed_ = false;
};

}  // namespace htn
