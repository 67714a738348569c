#include "planner/machine/ops_binding.h"

#include <algorithm>
#include <functional>

namespace htn::op {

std::int64_t ListMatches::Fill(Machine& machine) const {
  SparseTable& entries = machine.CurrentSparse().table(table);
  const Word low = machine[before_first];
  const Word high = machine[last];
  unsigned positions = 0;
  Word pattern = 0;
  Word mask = 0;
  bool has_null = false;
  for (const Key& key : std::span(known, known_count)) {
    const SparseTable::Field& field = entries.field(key.position);
    const Word value = machine[key.value];
    has_null |= key.is_object && value == kNull;
    positions |= 1U << key.position;
    pattern |= value << field.shift;
    mask |= field.mask();
  }

  if (has_null) {
    // Every member is a candidate, so that the condition itself raises the error if it is reached.
    ListAll(machine);
    return 1;
  }

  const SparseTable::Row row = entries.ShortestRow(positions, pattern);
  machine.ReserveHeap(row.size);
  Word* const first = machine.memory + machine.heap;
  Word* end = first;
  const SparseTable::Field wanted = entries.field(position);
  for (int cell = row.first; cell != SparseTable::kAbsent; cell = entries.Next(row, cell)) {
    const Word key = entries.key(cell);
    const Word member = wanted.Of(key);
    if ((key & mask) == pattern && member > low && member <= high) *end++ = member;
  }
  if (end - first > 1) {
    std::sort(first, end, std::greater());
    end = std::unique(first, end);
  }
  machine[list + 1] = machine.heap;
  machine[list] = machine.heap += end - first;
  return 1 + row.size;
}

void NextScored::Order(Machine& machine) const {
  const int size = width + 1;
  Word* const first = machine.memory + machine[list + 1];
  Word* const end = machine.memory + machine[list];
  if (machine[list + 2] == 1) {
    Word* best = first;
    for (Word* row = first; row != end; row += size) best = *row > *best ? row : best;
    std::rotate(best, best + size, end);
    return;
  }
  for (const Word* row = first; row != end; row += size) {
    machine.rows.Rank(*row);
    for (int i = 0; i < size; ++i) machine.rows.Append(row[i]);
  }
  machine.rows.WriteRanked(size, first);
  machine.rows.Clear();
}

}  // namespace htn::op
