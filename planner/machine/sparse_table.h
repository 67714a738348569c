// A table that stores only the entries that were set.
//
// Cells are chained in a hash table and never move. They leave only in the reverse of the order in
// which they came, which is all that backtracking needs. A table can also be searched by any one
// of its keys: the first such search links the cells that share that key and do not hold the
// initial value, and writes keep the links current from then on.
#pragma once

#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "htn/value.h"

namespace htn {

class SparseTable {
 public:
  static constexpr int kMaxKeys = 8;
  static constexpr int kAbsent = -1;

  // Where one of a variable's keys sits in an entry's key.
  struct Field {
    int shift = 0;
    int bits = 0;

    Word mask() const { return ((Word{1} << bits) - 1) << shift; }
    Word Of(Word key) const { return (key & mask()) >> shift; }
  };

  void Reset(const std::array<Field, kMaxKeys>& fields, Word initial);

  int Find(Word key) const {
    int cell = buckets_[Bucket(key)];
    while (cell != kAbsent && cells_[cell].key != key) cell = cells_[cell].chain;
    return cell;
  }
  Word Get(Word key) const {
    const int cell = Find(key);
    return cell == kAbsent ? initial_ : cells_[cell].value;
  }
  Word value(int cell) const { return cells_[cell].value; }
  Word key(int cell) const { return cells_[cell].key; }
  const Field& field(int position) const { return fields_[position]; }

  // Returns a new cell that holds the initial value. `key` must be absent.
  int Add(Word key) {
    if (cells_.size() * 2 >= buckets_.size()) Grow();
    const int cell = static_cast<int>(cells_.size());
    int& head = buckets_[Bucket(key)];
    cells_.push_back({key, initial_, head});
    head = cell;
    return cell;
  }
  // The newest cell must hold the initial value again.
  void RemoveNewest() {
    buckets_[Bucket(cells_.back().key)] = cells_.back().chain;
    cells_.pop_back();
  }
  // Returns the old value.
  Word Set(int cell, Word value) {
    const bool differs = value != initial_;
    if (indexed_ != 0 && differs != (cells_[cell].value != initial_)) Relink(cell, differs);
    return std::exchange(cells_[cell].value, value);
  }

  // The entries that differ from the initial value and agree with `key` at the positions in the bit
  // set `known`, which is not empty, are among `size` cells from `first`, linked by `Next`.
  struct Row {
    int position = 0;
    int first = kAbsent;
    int size = 0;
  };
  Row ShortestRow(unsigned known, Word key);
  int Next(const Row& row, int cell) const { return indexes_[row.position].links[cell].next; }

  std::int64_t bytes() const;

 private:
  struct Cell {
    Word key;
    Word value;
    int chain;
  };
  struct Index {
    struct Head {
      int first = kAbsent;
      int size = 0;
    };
    struct Link {
      int previous;
      int next;
    };
    std::vector<Head> heads;  // By the key's value at this position.
    std::vector<Link> links;  // By cell.
  };

  std::size_t Bucket(Word key) const {
    return (static_cast<std::uint64_t>(key) * 0x9e3779b97f4a7c15) >> bucket_shift_;
  }
  void Grow();
  void BuildIndex(int position);
  void Relink(int cell, bool linked);
  void Link(int position, int cell);
  void Unlink(int position, int cell);

  std::vector<Cell> cells_;
  std::vector<int> buckets_;
  int bucket_shift_ = 0;
  Word initial_ = 0;
  unsigned indexed_ = 0;  // A bit for each position that has its index.
  std::array<Field, kMaxKeys> fields_;
  std::vector<Index> indexes_;
};

}  // namespace htn
