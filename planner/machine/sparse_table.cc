#include "planner/machine/sparse_table.h"

#include <algorithm>
#include <bit>
#include <limits>

namespace htn {

void SparseTable::Reset(const std::array<Field, kMaxKeys>& fields, Word initial) {
  // The next world is likely to be as large as the last.
  const std::size_t buckets = std::bit_ceil(cells_.size() * 2 + 16);
  cells_.clear();
  buckets_.assign(buckets, kAbsent);
  bucket_shift_ = 64 - std::countr_zero(buckets);
  fields_ = fields;
  initial_ = initial;
  indexed_ = 0;
}

void SparseTable::Grow() {
  buckets_.assign(buckets_.size() * 4, kAbsent);
  bucket_shift_ -= 2;
  for (std::size_t cell = 0; cell < cells_.size(); ++cell) {
    int& head = buckets_[Bucket(cells_[cell].key)];
    cells_[cell].chain = head;
    head = static_cast<int>(cell);
  }
  for (unsigned rest = indexed_; rest != 0; rest &= rest - 1) {
    indexes_[std::countr_zero(rest)].links.resize(buckets_.size() / 2);
  }
}

SparseTable::Row SparseTable::ShortestRow(unsigned known, Word key) {
  Row row{.size = std::numeric_limits<int>::max()};
  for (; known != 0; known &= known - 1) {
    const int position = std::countr_zero(known);
    if ((indexed_ >> position & 1) == 0) BuildIndex(position);
    const Index::Head head = indexes_[position].heads[fields_[position].Of(key)];
    if (head.size < row.size) row = {position, head.first, head.size};
  }
  return row;
}

void SparseTable::BuildIndex(int position) {
  indexed_ |= 1U << position;
  indexes_.resize(std::max<std::size_t>(indexes_.size(), position + 1));
  Index& index = indexes_[position];
  index.heads.assign(std::size_t{1} << fields_[position].bits, {});
  index.links.resize(buckets_.size() / 2);
  for (int cell = 0; cell < static_cast<int>(cells_.size()); ++cell) {
    if (cells_[cell].value != initial_) Link(position, cell);
  }
}

void SparseTable::Relink(int cell, bool linked) {
  for (unsigned rest = indexed_; rest != 0; rest &= rest - 1) {
    const int position = std::countr_zero(rest);
    linked ? Link(position, cell) : Unlink(position, cell);
  }
}

inline void SparseTable::Link(int position, int cell) {
  Index& index = indexes_[position];
  Index::Head& head = index.heads[fields_[position].Of(cells_[cell].key)];
  index.links[cell] = {kAbsent, head.first};
  if (head.first != kAbsent) index.links[head.first].previous = cell;
  head = {cell, head.size + 1};
}

inline void SparseTable::Unlink(int position, int cell) {
  Index& index = indexes_[position];
  Index::Head& head = index.heads[fields_[position].Of(cells_[cell].key)];
  const auto [previous, next] = index.links[cell];
  (previous == kAbsent ? head.first : index.links[previous].next) = next;
  if (next != kAbsent) index.links[next].previous = previous;
  --head.size;
}

std::int64_t SparseTable::bytes() const {
  std::size_t total = cells_.capacity() * sizeof(Cell) + buckets_.capacity() * sizeof(int);
  for (const Index& index : indexes_) {
    total += index.heads.capacity() * sizeof(Index::Head);
    total += index.links.capacity() * sizeof(Index::Link);
  }
  return static_cast<std::int64_t>(total);
}

}  // namespace htn
