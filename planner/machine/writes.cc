#include "planner/machine/writes.h"

#include <algorithm>
#include <utility>

#include "absl/container/inlined_vector.h"

namespace htn {
namespace {

// `wants` is given a slot, or a sparse table's complement. Slots come once each, in order.
template <class Wants>
void List(Machine& machine, std::int64_t from, std::vector<Word>& writes, Wants wants) {
  const Layout& layout = *machine.layout;
  const SparseStore& sparse = machine.CurrentSparse();
  absl::InlinedVector<Word, 64> slots;
  for (const Undo* undo = machine.trail.begin() + from; undo != machine.trail.top; ++undo) {
    const auto slot = static_cast<Slot>(undo->slot);
    if (slot == machine.sparse_writes) {
      const SparseStore::Write& write = sparse.write(undo->old);
      if (!wants(~write.table)) continue;
      writes.insert(writes.end(),
                    {~write.table, machine.sparse.table(write.table).key(write.cell), write.value});
    } else if (slot < layout.scalar_count || (slot >= layout.tables && slot < machine.heap_base)) {
      slots.push_back(slot);
    }
  }
  std::sort(slots.begin(), slots.end());
  slots.erase(std::unique(slots.begin(), slots.end()), slots.end());
  for (const Word slot : slots) {
    if (wants(slot)) writes.insert(writes.end(), {slot, machine.memory[slot]});
  }
}

}  // namespace

void ListWrites(Machine& machine, std::int64_t from, std::vector<Word>& writes) {
  List(machine, from, writes, [](Word) { return true; });
}

void ListTableWrites(Machine& machine, const Domain& domain, std::int64_t from,
                     std::vector<Word>& writes, absl::FunctionRef<bool(int variable)> is_wanted) {
  if (from == machine.trail.size()) return;
  const Layout& layout = *machine.layout;
  absl::InlinedVector<std::pair<Word, Word>, 16> wanted;  // The first and last of each range.
  for (int i = 0; i < std::ssize(layout.variables); ++i) {
    const Storage& storage = layout.variables[i];
    if (storage.form == Storage::Form::kScalar || !is_wanted(i)) continue;
    if (storage.form == Storage::Form::kSparse) {
      wanted.emplace_back(~(storage.slot + domain.variables[i].type.width() - 1), ~storage.slot);
      continue;
    }
    Word first_row = 0;
    Word last_row = 0;
    if (storage.object_key) {
      const int type = domain.variables[i].keys[*storage.object_key].index;
      first_row = machine.memory[layout.before_first(type)] + 1;
      last_row = machine.memory[layout.last(type)];
    }
    const Word origin = machine.memory[storage.slot];
    wanted.emplace_back(origin + first_row * storage.row_size,
                        origin + (last_row + 1) * storage.row_size - 1);
  }
  List(machine, from, writes, [&](Word place) {
    return std::any_of(wanted.begin(), wanted.end(), [&](const auto& range) {
      return range.first <= place && place <= range.second;
    });
  });
}

void RepeatWrites(Words writes, Machine& machine) {
  machine.ReserveTrail(std::ssize(writes));
  for (const Word* write = writes.data(); write != writes.data() + writes.size();) {
    if (write[0] < 0) {
      machine.WriteSparse(static_cast<int>(~write[0]), write[1], write[2]);
      write += 3;
    } else {
      machine.Write(write[0], write[1]);
      write += 2;
    }
  }
}

}  // namespace htn
