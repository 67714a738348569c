// A list of facts with one for each entry, that can be changed in constant time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "planner/model/lists.h"

namespace htn {

class FactStore {
 public:
  // The domain must outlive this. All facts must be well formed.
  explicit FactStore(const Domain& domain, Words facts = {});
  FactStore(const FactStore&) = delete;
  FactStore& operator=(const FactStore&) = delete;

  Words facts() const { return facts_; }
  // The value that the fact's entry has here, or null.
  const Word* Find(Words fact) const;
  void Set(Words fact);
  std::int64_t bytes() const {
    return static_cast<std::int64_t>(sizeof(*this) + facts_.capacity() * sizeof(Word) +
                                     places_.capacity() * (sizeof(std::size_t) + 1));
  }

 private:
  // Hashes and compares entries, given as a fact's place in `facts_` or as its words.
  struct ByEntry {
    using is_transparent = void;

    Words Entry(std::size_t place) const { return Entry(Words(store->facts_).subspan(place)); }
    Words Entry(Words fact) const;
    std::size_t operator()(const auto& fact) const;
    bool operator()(const auto& a, const auto& b) const;

    const FactStore* store;
  };

  const Domain& domain_;
  std::vector<Word> facts_;
  absl::flat_hash_set<std::size_t, ByEntry, ByEntry> places_;
};

inline Words FactsOf(const std::unique_ptr<FactStore>& store) {
  return store ? store->facts() : Words();
}

}  // namespace htn
