// The values of one agent, or of the world, and which of them the planner has yet to hear of. It
// holds only what was set, so the rest follow the domain's defaults from version to version.
#pragma once

#include <cstddef>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "client/runner/vocabulary.h"

namespace htn::client {

class Store {
 public:
  explicit Store(Scope scope) : scope_(scope) {}

  // For entries that the vocabulary accepts. A value that has lost its meaning, such as a removed
  // object, reads as the default.
  Datum Get(const Vocabulary& vocabulary, int variable, Words keys) const;
  // Returns whether the value differs from the one before.
  bool Set(const Vocabulary& vocabulary, int variable, Words keys, const Datum& value);

  bool changed() const { return !changed_.empty(); }

  // These write the planner's words. `Take` appends facts, and marks them as heard of.
  void TakeChanges(Vocabulary& vocabulary, std::vector<Word>& facts);
  void TakeAll(Vocabulary& vocabulary, std::vector<Word>& facts);
  void AppendAll(Vocabulary& vocabulary, std::vector<Word>& facts) const;
  // Replaces `values` and `facts` by an `Agent`'s.
  void Describe(Vocabulary& vocabulary, std::vector<Word>& values, std::vector<Word>& facts) const;

 private:
  struct Cell {
    Datum value{};
    bool set = false;
    bool changed = false;
  };

  static bool Holds(const Vocabulary& vocabulary, int variable, const Cell& cell);
  const Cell* Find(const Vocabulary& vocabulary, int variable, Words keys) const;
  Cell& Insert(const Vocabulary& vocabulary, int variable, Words keys);
  void AppendTables(Vocabulary& vocabulary, std::vector<Word>& facts) const;

  Scope scope_;
  std::vector<Cell> plain_;  // By slot.
  absl::flat_hash_map<Entry, Cell> tables_;
  std::size_t sweep_at_ = 16;  // Entries of removed objects go when the tables reach this size.
  std::vector<Entry> changed_;
};

}  // namespace htn::client
