// A machine's sparse tables, and the log that undoes their writes.
//
// Backtracking knows nothing of these tables. It only restores `Control::kSparseWrites`, and the
// next access rewinds the log to that length.
#pragma once

#include <cstdint>
#include <vector>

#include "planner/machine/sparse_table.h"

namespace htn {

class SparseStore {
 public:
  struct Write {
    Word old;
    Word value;
    int table;
    int cell;
    bool added;
  };

  void Reset(int table_count) {
    tables_.resize(table_count);
    log_.clear();
  }

  void RewindTo(Word writes) {
    if (static_cast<Word>(log_.size()) != writes) [[unlikely]] {
      Rewind(writes);
    }
  }

  // Sets an entry for good, and returns its old value. The log must be empty.
  Word Initialize(int table, Word key, Word value) {
    SparseTable& entries = tables_[table];
    const int cell = entries.Find(key);
    return entries.Set(cell == SparseTable::kAbsent ? entries.Add(key) : cell, value);
  }

  // The same, but adds one write to the log.
  Word Set(int table, Word key, Word value) {
    SparseTable& entries = tables_[table];
    int cell = entries.Find(key);
    const bool added = cell == SparseTable::kAbsent;
    if (added) cell = entries.Add(key);
    log_.push_back({entries.value(cell), value, table, cell, added});
    return entries.Set(cell, value);
  }

  SparseTable& table(int index) { return tables_[index]; }
  const Write& write(Word position) const { return log_[position]; }

  std::int64_t bytes() const {
    auto total = static_cast<std::int64_t>(log_.capacity() * sizeof(Write));
    for (const SparseTable& entries : tables_) total += entries.bytes();
    return total;
  }

 private:
  [[gnu::noinline]] void Rewind(Word writes) {
    for (; static_cast<Word>(log_.size()) > writes; log_.pop_back()) {
      const Write& last = log_.back();
      tables_[last.table].Set(last.cell, last.old);
      if (last.added) tables_[last.table].RemoveNewest();
    }
  }

  std::vector<SparseTable> tables_;
  std::vector<Write> log_;
};

}  // namespace htn
