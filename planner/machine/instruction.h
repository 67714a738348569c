// How instructions run. Each is a struct whose `Run` does its work and then passes control on
// through `Cpu`. Every such hand-over is a tail call with the machine's hot state in argument
// registers, so an optimising compiler turns it into a jump. Where it does not, as in a debug
// build, the stack still grows by no more than one chunk of calls.
#pragma once

#include <bit>
#include <cstdint>

#include "planner/machine/machine.h"
#include "planner/machine/operand.h"

#define HTN_INLINE [[gnu::always_inline]] inline

namespace htn {

// An instruction that names every instruction that it can go on to.
struct Transfer : Instruction {
  static constexpr bool kFallsThrough = false;
};

using Target = const Instruction*;

// Returns the new top of the trail, which is `mark`.
HTN_INLINE Undo* UndoWrites(Word* memory, Undo* top, Undo* mark) {
  while (top != mark) {
    --top;
    memory[static_cast<Slot>(top->slot)] = top->old;
  }
  return top;
}

Handler SuspendAt;
// Ends the search with `machine->halt`, unless the instruction's site says how to recover.
Handler RaiseAt;

struct Cpu {
  HTN_INLINE Word& operator[](Operand operand) const { return memory[operand.SlotIn(frame)]; }
  HTN_INLINE double Float(Operand operand) const { return ToFloat((*this)[operand]); }

  HTN_INLINE void Write(std::int64_t slot, Word value) {
    *trail++ = {slot, memory[slot]};
    memory[slot] = value;
  }

  // Fills in the next choice point. It counts once the caller moves the top past it.
  HTN_INLINE ChoicePoint* PrepareChoice(Target resume) const {
    ChoicePoint* const choice = machine->choices.top;
    choice->resume = resume;
    choice->frame = frame;
    choice->heap = machine->heap;
    choice->trail = trail;
    choice->plan = machine->plan.top;
    return choice;
  }

  // For calls out to code that works on the machine.
  HTN_INLINE Machine& Save() const {
    machine->frame = frame;
    machine->trail.top = trail;
    return *machine;
  }
  HTN_INLINE void Restore() {
    memory = machine->memory;
    trail = machine->trail.top;
  }

  // `Run` ends with exactly one of the calls below.

  HTN_INLINE void Go(Target next, std::int64_t steps = 1) {
    fuel -= steps;
    if (fuel <= 0) [[unlikely]] {
      return SuspendAt(next, memory, frame, trail, fuel, machine);
    }
    return next->handler(next, memory, frame, trail, fuel, machine);
  }

  template <class Self>
  HTN_INLINE void GoPast(const Self* self, std::int64_t steps = 1) {
    static_assert(Self::kFallsThrough);
    return Go(reinterpret_cast<Target>(self + 1), steps);
  }

  // Pops the latest choice point, which stays readable at the top of its stack, and resumes there.
  // No chunk ends between the two, because growing the stacks would lose it.
  HTN_INLINE void Backtrack() {
    if (--fuel <= 0) [[unlikely]] {
      return SuspendAt(machine->code->resume, memory, frame, trail, fuel, machine);
    }
    return Resume();
  }
  // The same without its step, so that a search takes as many wherever its chunks end.
  HTN_INLINE void Resume() {
    const ChoicePoint* const choice = --machine->choices.top;
    trail = UndoWrites(memory, trail, choice->trail);
    frame = choice->frame;
    machine->heap = choice->heap;
    machine->plan.top = choice->plan;
    return choice->resume->handler(choice->resume, memory, frame, trail, fuel, machine);
  }

  HTN_INLINE void Stop(Target at, Halt halt) {
    machine->halt = halt;
    return SuspendAt(at, memory, frame, trail, fuel - 1, machine);
  }

  HTN_INLINE void Raise(Target at, Halt error) {
    machine->halt = error;
    return RaiseAt(at, memory, frame, trail, fuel, machine);
  }

  Word* memory;
  std::int64_t frame;
  Undo* trail;
  std::int64_t fuel;
  Machine* machine;
};

template <class Self>
void Handle(const Instruction* self, Word* memory, std::int64_t frame, Undo* trail,
            std::int64_t fuel, Machine* machine) {
  return static_cast<const Self*>(self)->Run(Cpu{memory, frame, trail, fuel, machine});
}

inline Word AsWord(Target target) { return reinterpret_cast<std::intptr_t>(target); }
inline Target AsTarget(Word word) { return reinterpret_cast<Target>(word); }

}  // namespace htn
