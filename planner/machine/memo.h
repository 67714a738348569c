// Where plain code lets a cache stand in for a costly task, and the instructions that ask it to.
#pragma once

#include <cstdint>

#include "planner/machine/frame.h"
#include "planner/machine/instruction.h"

namespace htn {

class Memo {
 public:
  // Each returns where to go on, in `Machine::frame`.

  // The frame's task begins, with no recursive task above it. Its code starts at `body`.
  virtual Target Enter(Word callee, Target body) = 0;
  // The machine has come to `Code::memo`, which only this memo can have arranged.
  virtual Target Resume(int which) = 0;

 protected:
  ~Memo() = default;
};

namespace op {

// Apart, so that the usual path saves no registers.
template <class Self>
[[gnu::noinline]] void AskMemo(const Self* self, Word* memory, std::int64_t frame, Undo* trail,
                               std::int64_t fuel, Machine* machine) {
  Cpu cpu{memory, frame, trail, fuel, machine};
  cpu.Save().fuel = fuel;
  machine->next = self->Ask(*machine->memo);
  machine->EndChunk();  // The memo may have used up any of the room for it.
}

// These take no step, so a search takes as many with a memo as without.

struct Recall : Instruction {
  Word callee;
  Word depth;  // 1 if it is recursive itself.

  Target Ask(Memo& memo) const { return memo.Enter(callee, reinterpret_cast<Target>(this + 1)); }
  HTN_INLINE void Run(Cpu cpu) const {
    if (cpu.machine->memo == nullptr ||
        (cpu.memory[cpu.frame + frame::kContext] & frame::kDepthMask) != depth) {
      return cpu.GoPast(this, 0);
    }
    return AskMemo(this, cpu.memory, cpu.frame, cpu.trail, cpu.fuel, cpu.machine);
  }
};

struct ResumeMemo : Transfer {
  int which;

  Target Ask(Memo& memo) const { return memo.Resume(which); }
  HTN_INLINE void Run(Cpu cpu) const {
    return AskMemo(this, cpu.memory, cpu.frame, cpu.trail, cpu.fuel, cpu.machine);
  }
};

}  // namespace op
}  // namespace htn
