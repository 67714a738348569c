// One search's mutable state, and the loop that runs code on it.
//
// The design follows the Warren Abstract Machine. Every write to the state is logged on a trail,
// and a choice point holds the tops of the stacks, so backtracking copies nothing.
//
// Code runs in chunks of `kChunk` steps. No step adds more than a few items to any stack, so room
// is reserved once a chunk, and one counter serves capacity, budgets and time slices alike.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "planner/machine/ancestors.h"
#include "planner/machine/code.h"
#include "planner/machine/layout.h"
#include "planner/machine/listed_reads.h"
#include "planner/machine/missing_facts.h"
#include "planner/machine/rows.h"
#include "planner/machine/shared_values.h"
#include "planner/machine/sparse_store.h"
#include "planner/machine/spatial_index.h"
#include "planner/machine/stack.h"
#include "planner/machine/state_hash.h"
#include "planner/machine/vacancies.h"

namespace htn {

struct Undo {
  Word slot;  // Only the low 32 bits; `StateHash` marks the others.
  Word old;
};

struct ChoicePoint {
  const Instruction* resume;
  std::int64_t frame;
  std::int64_t heap;
  Undo* trail;
  Word* plan;
  std::uint64_t datum;  // For the instruction that resumes.
};

class Machine;
class Memo;

using Handler = void(const Instruction* self, Word* memory, std::int64_t frame, Undo* trail,
                     std::int64_t fuel, Machine* machine);

// See instruction.h.
struct Instruction {
  static constexpr bool kFallsThrough = true;  // May go on to the instruction stored after it.

  Handler* handler = nullptr;
};

enum class Halt : std::uint8_t {
  kNone,  // The chunk ended.
  kFound,
  kExhausted,
  kNeedsFacts,
  kTooDeep,
  // Evaluation errors.
  kOverflow,
  kDivisionByZero,
  kNotFinite,
  kEmpty,
  kNullKey,
  kNullArgument,
  kNegativeCost,
  kBadChance,
  kNegativeWeight,
  kEmptyRange,
};

// The members are public because instructions, the state loader and listeners all work on them.
class Machine {
 public:
  static constexpr std::int64_t kChunk = 512;
  static constexpr std::int64_t kItemsPerStep = 4;  // On the trail and in the plan.
  static constexpr std::int64_t kHeapPerStep = 8;

  // Discards the state, and makes room for `state_size` slots below the heap.
  void Reset(const Layout& state_layout, std::int64_t state_size);
  // The code must have been compiled for the same layout.
  void SetCode(const Code& new_code);

  // Starts a search from the present state. The caller then sets `next` and `frame`.
  void Begin() {
    halt = Halt::kNone;
    heap = heap_base;
    plan.top = plan.begin();
    trail_base = trail.size();
    sparse_base_ = memory[sparse_writes];
    choices.top = choices.begin();
    *choices.top++ = {code->exhausted, 0, heap, trail.top, plan.top, 0};
  }

  // Runs about `count` steps, at most `kChunk`, from a machine that has not halted.
  void Run(std::int64_t count) {
    if (heap > heap_limit_ || !trail.HasRoom(kChunkItems) || !plan.HasRoom(kChunkItems) ||
        !choices.HasRoom(kChunk + 2)) [[unlikely]] {
      ReserveChunk();
    }
    steps_when_empty_ = steps() + count;
    next->handler(next, memory, frame, trail.top, count, this);
  }
  std::int64_t steps() const { return steps_when_empty_ - fuel; }
  std::int64_t StepsAt(std::int64_t fuel_left) const { return steps_when_empty_ - fuel_left; }
  void AddSteps(std::int64_t count) { steps_when_empty_ += count; }
  // For an instruction that has saved the machine's state, and returns.
  void EndChunk() { steps_when_empty_ -= std::exchange(fuel, 0); }
  void ResetSteps() { steps_when_empty_ = fuel = 0; }

  // Undoes writes until the trail holds `size`.
  void Unwind(std::int64_t size);
  // Also drops what an abandoned descent has gathered, so that another can begin.
  void Rewind(std::int64_t size) {
    Unwind(size);
    rows.Clear();
    missing.Clear();
  }
  void Write(std::int64_t slot, Word value) {
    *trail.top++ = {slot, memory[slot]};
    memory[slot] = value;
  }
  // Returns the old value.
  Word WriteSparse(int table, Word key, Word value) {
    const Word old = CurrentSparse().Set(table, key, value);
    Write(sparse_writes, memory[sparse_writes] + 1);
    return old;
  }
  SparseStore& CurrentSparse() {
    sparse.RewindTo(memory[sparse_writes]);
    return sparse;
  }
  Word& operator[](Operand operand) const { return memory[operand.SlotIn(frame)]; }

  // Makes room for `words` on the heap, besides one chunk's needs. May move `memory`.
  void ReserveHeap(std::int64_t words) {
    if (heap + words > heap_limit_) [[unlikely]] {
      Reallocate(register_room_, 2 * (heap + words));
    }
  }
  void ReserveTrail(std::int64_t writes);
  void ReservePlan(std::int64_t words);

  // Whether the step that comes next is a plan's first, and must have its `while`.
  void MarkEntry(std::uint64_t hash) {
    entry_log != nullptr ? entry_log->Add(hash) : void(reads.AddHash(hash));
  }
  bool NeedsWhile() const { return first_step_needs_while && plan.size() == 0; }

  std::int64_t used_bytes() const;  // By this search; the same whatever was searched before.
  std::int64_t held_bytes() const;

  // Saved here between chunks and around calls out; otherwise kept in processor registers.
  const Instruction* next = nullptr;
  Word* memory = nullptr;
  std::int64_t frame = 0;
  std::int64_t fuel = 0;
  Stack<Undo> trail;

  std::int64_t heap = 0;  // The first free slot.
  Stack<Word> plan;
  Stack<ChoicePoint> choices;
  Word max_depth = 0;
  Halt halt = Halt::kNone;
  Word too_deep_callee = 0;
  Word plans_passed = 0;  // Rises whenever a search goes on past a plan, to list others.

  const Code* code = nullptr;
  const Layout* layout = nullptr;
  Slot sparse_writes = 0;
  std::int64_t heap_base = 0;
  std::int64_t trail_base = 0;   // Writes that set up the agent's first state.
  std::int64_t agent_trail = 0;  // Of those, the ones that load its own facts.
  // A plan from another version of the domain has written a variable that no action here does.
  bool has_stray_writes = false;
  std::array<Listener*, static_cast<int>(Audience::kCount)> listeners{};
  Memo* memo = nullptr;

  SparseStore sparse;
  StateHash state_hash;
  Ancestors ancestors;
  Rows rows;
  ReadSet reads;
  EntryLog* entry_log = nullptr;
  std::int64_t stop_at = 0;  // The step at which its caller will next take stock.
  MissingFacts missing;
  std::vector<Word> tasks_left;
  Vacancies vacancies;
  SpatialIndexes spatial;  // These two must be told of each change to the world.
  SharedValues shared;
  bool first_step_needs_while = false;  // These two are for recorded code.
  bool plan_will_run = false;

 private:
  static constexpr std::int64_t kChunkItems = (kChunk + 1) * kItemsPerStep;

  void ReserveChunk();
  void Reallocate(std::int64_t register_room, std::int64_t heap_limit);

  std::unique_ptr<Word[]> storage_;
  std::int64_t register_room_ = 0;
  Word sparse_base_ = 0;
  std::int64_t steps_when_empty_ = 0;
  std::int64_t heap_limit_ = -1;  // A chunk that starts at or below this cannot overrun.
  std::int64_t heap_slack_ = kChunk * kHeapPerStep;
};

}  // namespace htn
