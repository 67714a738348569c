// The sensed entries that a search wanted and its request lacked.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "planner/machine/sparse_table.h"

namespace htn {

class MissingFacts {
 public:
  void Clear() {
    seen_.clear();
    words_.clear();
  }

  [[gnu::noinline]] void Add(int variable, const SparseTable& table, int key_count, Word key) {
    if (!seen_.emplace(variable, key).second) return;
    words_.push_back(variable);
    for (int i = 0; i < key_count; ++i) words_.push_back(table.field(i).Of(key));
  }

  // For each entry, in the order first wanted: its variable and its keys.
  Words words() const { return words_; }
  std::int64_t size() const { return static_cast<std::int64_t>(words_.size()); }

 private:
  absl::flat_hash_set<std::pair<int, Word>> seen_;
  std::vector<Word> words_;
};

}  // namespace htn
