#include "planner/machine/state_hash.h"

#include <utility>

#include "planner/machine/machine.h"

namespace htn {
namespace {

constexpr Word kSeen = Word{1} << 32;

Hash128 Change(Hash128 entry, Word from, Word to) { return entry.Then(to) - entry.Then(from); }

// Cheaper than a hash of the slot, and enough for one that a value is then mixed into.
Hash128 OfSlot(Word slot) {
  const auto bits = static_cast<std::uint64_t>(slot);
  return {bits * 0xa0761d6478bd642f, bits * 0xe7037ed1a0b428db};
}

}  // namespace

Hash128 StateHash::Current(Machine& machine) {
  Undo* const trail = machine.trail.begin();
  const std::int64_t size = machine.trail.size();
  if (static_cast<std::int64_t>(after_.size()) < size) after_.resize(2 * size);
  SparseStore& sparse = machine.CurrentSparse();

  // The trail holds old values alone. Stepping back over it leaves the new ones in their place.
  std::int64_t seen = size;
  for (; seen > machine.trail_base && trail[seen - 1].slot < kSeen; --seen) {
    std::swap(trail[seen - 1].old, machine.memory[trail[seen - 1].slot]);
  }
  Hash128 hash = Earlier(machine, seen);
  for (; seen < size; ++seen) {
    Undo& undo = trail[seen];
    const Word slot = undo.slot;
    std::swap(undo.old, machine.memory[slot]);
    if (slot == machine.sparse_writes) {
      const SparseStore::Write& write = sparse.write(undo.old);
      const Word key = sparse.table(write.table).key(write.cell);
      hash = hash + Change(Hash128{}.Then(~write.table).Then(key), write.old, write.value);
    } else if (slot < machine.layout->scalar_count ||
               (slot >= machine.layout->tables && slot < machine.heap_base) ||
               slot == machine.layout->control(Control::kResumed)) {
      hash = hash + Change(OfSlot(slot), undo.old, machine.memory[slot]);
    }
    undo.slot |= kSeen;
    after_[seen] = hash;
  }
  return hash;
}

Hash128 StateHash::Earlier(const Machine& machine, std::int64_t size) const {
  return size > machine.trail_base ? after_[size - 1] : Hash128{};
}

}  // namespace htn
