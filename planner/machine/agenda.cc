#include "planner/machine/agenda.h"

#include "absl/container/inlined_vector.h"

namespace htn {

Words ArgumentsOf(const Machine& machine, std::int64_t slot) {
  const Word* const call = machine.memory + slot;
  const int size = machine.code->entry(call[frame::kCallee]).argument_words;
  return {call + frame::kArguments, static_cast<std::size_t>(size)};
}

Hash128 HashCall(const Machine& machine, std::int64_t slot) {
  const Word* const call = machine.memory + slot;
  Hash128 hash = Ancestors::Lineage(machine.memory, call[frame::kContext] >> frame::kAncestorShift);
  if (machine.code->places_decide) hash = hash.Then(call[frame::kPlace]);
  return hash.Then(call[frame::kCallee]).Then(ArgumentsOf(machine, slot));
}

void HashFutures(Machine& machine, std::int64_t first, Hash128 after) {
  absl::InlinedVector<std::int64_t, 16> slots;
  for (std::int64_t slot = first; slot != 0; slot = machine.memory[slot + frame::kSibling]) {
    slots.push_back(slot);
  }
  for (; !slots.empty(); slots.pop_back()) {
    after.WriteTo(machine.memory + slots.back() + frame::kFuture);
    if (slots.size() > 1) after = after.Then(HashCall(machine, slots.back()));
  }
}

void CollectTasksLeft(Machine& machine, std::int64_t slot) {
  while ((slot = machine.memory[slot + frame::kReturnFrame]) != 0) {
    const Words arguments = ArgumentsOf(machine, slot);
    machine.tasks_left.push_back(machine.memory[slot + frame::kCallee]);
    machine.tasks_left.insert(machine.tasks_left.end(), arguments.begin(), arguments.end());
  }
}

}  // namespace htn
