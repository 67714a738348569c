#include "planner/machine/machine.h"

#include <algorithm>

#include "planner/machine/instruction.h"

namespace htn {
namespace {

constexpr std::int64_t kBytesPerSparseWrite = 96;  // Its log entry, cell, bucket and links.

}  // namespace

void Machine::Reset(const Layout& state_layout, std::int64_t state_size) {
  layout = &state_layout;
  sparse_writes = layout->control(Control::kSparseWrites);
  sparse.Reset(layout->sparse_table_count);
  spatial.Clear();
  shared.Clear();
  trail.top = trail.begin();
  plan.top = plan.begin();
  choices.top = choices.begin();
  heap = 0;
  ReserveHeap(state_size);
  heap = heap_base = state_size;
  ReserveChunk();
}

void Machine::SetCode(const Code& new_code) {
  code = &new_code;
  shared.Clear();
  const auto registers = static_cast<std::int64_t>(code->registers.size());
  const std::int64_t slack = kChunk * kHeapPerStep + code->max_frame_size;
  if (registers > register_room_ || slack > heap_slack_) {
    heap_slack_ = std::max(heap_slack_, 2 * slack);
    Reallocate(std::max(register_room_, registers), heap_limit_);
  }
  std::copy(code->registers.begin(), code->registers.end(), memory - registers);
}

void Machine::Unwind(std::int64_t size) {
  trail.top = UndoWrites(memory, trail.top, trail.begin() + size);
}

void Machine::ReserveTrail(std::int64_t writes) {
  if (trail.HasRoom(writes)) [[likely]] {
    return;
  }
  const auto old = trail.Grow(writes);
  for (ChoicePoint* choice = choices.begin(); choice != choices.top; ++choice) {
    choice->trail = trail.begin() + (choice->trail - old.get());
  }
}

void Machine::ReserveChunk() {
  ReserveHeap(0);
  ReserveTrail(kChunkItems);
  if (!choices.HasRoom(kChunk + 2)) [[unlikely]] {
    choices.Grow(kChunk + 2);
  }
  ReservePlan(kChunkItems);
}

void Machine::ReservePlan(std::int64_t words) {
  if (plan.HasRoom(words)) [[likely]] {
    return;
  }
  const auto old = plan.Grow(words);
  for (ChoicePoint* choice = choices.begin(); choice != choices.top; ++choice) {
    choice->plan = plan.begin() + (choice->plan - old.get());
  }
}

void Machine::Reallocate(std::int64_t register_room, std::int64_t heap_limit) {
  auto grown = std::make_unique_for_overwrite<Word[]>(register_room + heap_limit + heap_slack_);
  memory = grown.get() + register_room;
  std::copy_n(storage_.get(), register_room_ + heap, memory - register_room_);
  storage_ = std::move(grown);
  register_room_ = register_room;
  heap_limit_ = heap_limit;
}

std::int64_t Machine::used_bytes() const {
  const std::int64_t words = heap - heap_base + plan.size() + rows.size() + missing.size();
  return words * sizeof(Word) + (trail.size() - trail_base) * (sizeof(Undo) + sizeof(Hash128)) +
         choices.size() * sizeof(ChoicePoint) +
         (memory[sparse_writes] - sparse_base_) * kBytesPerSparseWrite;
}

std::int64_t Machine::held_bytes() const {
  const std::int64_t words = register_room_ + heap_limit_ + heap_slack_;
  return words * sizeof(Word) + trail.bytes() + plan.bytes() + choices.bytes() + sparse.bytes() +
         state_hash.bytes() + rows.bytes() + spatial.bytes() + shared.bytes();
}

}  // namespace htn
