#include "planner/machine/any_order.h"

#include <algorithm>
#include <utility>

#include "absl/container/inlined_vector.h"

namespace htn {
namespace {

struct EntryUse {
  std::uint64_t entry;  // A hash. Entries that share one only make their calls seem dependent.
  std::int64_t cell;
  VariableUse::Kind kind;
};

std::uint64_t EntryOf(const VariableUse& use, const Word* call) {
  Hash128 entry = Hash128{}.Then(Word{use.variable});
  for (const VariableUse::Key& key : use.keys) {
    const bool is_constant = key.argument_word == VariableUse::Key::kConstant;
    entry = entry.Then(is_constant ? key.constant : call[frame::kArguments + key.argument_word]);
  }
  return entry.low;
}

}  // namespace

std::int64_t OpenAnyOrder(Machine& machine, std::int64_t list, std::int64_t first_call,
                          bool hashes) {
  const std::int64_t cells = machine.heap;
  std::fill_n(machine.memory + list, order::kWords, 0);
  std::int64_t link = list + order::kFirstLeft;
  Hash128 left;
  for (std::int64_t call = first_call; call != 0; call = machine.memory[call + frame::kSibling]) {
    machine.ReserveHeap(cell::kWords);
    const std::int64_t made = std::exchange(machine.heap, machine.heap + cell::kWords);
    std::fill_n(machine.memory + made, cell::kWords, 0);
    machine.memory[made + cell::kCall] = call;
    machine.memory[std::exchange(link, made + cell::kNext)] = made;
    if (hashes) left = left + HashCall(machine, call);
  }
  left.WriteTo(machine.memory + list + order::kLeft);
  machine.memory[list + order::kCells] = cells;
  machine.memory[list + order::kUnjudgedCalls] = (machine.heap - cells) / cell::kWords;
  return 1 + (machine.heap - cells) / Machine::kHeapPerStep;
}

std::int64_t MarkIndependentCalls(Machine& machine, std::int64_t list,
                                  std::span<const VariableUse> uses) {
  Word* const memory = machine.memory;
  const Word count = std::exchange(memory[list + order::kUnjudgedCalls], 0);
  absl::InlinedVector<EntryUse, 32> entries;
  for (Word i = 0; i < count; ++i) {
    const std::int64_t own = memory[list + order::kCells] + i * cell::kWords;
    const Word* const call = memory + memory[own + cell::kCall];
    memory[own + cell::kIsIndependent] = 1;
    const int callee = static_cast<int>(call[frame::kCallee]);
    auto use = std::ranges::lower_bound(uses, callee, {}, &VariableUse::callee);
    for (; use != uses.end() && use->callee == callee; ++use) {
      entries.push_back({EntryOf(*use, call), own, use->kind});
    }
  }

  std::ranges::sort(entries, {}, &EntryUse::entry);
  for (auto first = entries.begin(), end = first; first != entries.end(); first = end) {
    bool is_shared = false;
    bool is_disturbed = first->kind == VariableUse::Kind::kWrite;
    for (; end != entries.end() && end->entry == first->entry; ++end) {
      is_shared |= end->cell != first->cell;
      is_disturbed |= end->kind != first->kind;
    }
    if (!is_shared || !is_disturbed) continue;
    for (auto use = first; use != end; ++use) memory[use->cell + cell::kIsIndependent] = 0;
  }
  return count + 4 * std::ssize(entries);
}

}  // namespace htn
