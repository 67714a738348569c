// Instructions that run calls through the agenda.
#pragma once

#include <cstdint>

#include "planner/machine/agenda.h"
#include "planner/machine/instruction.h"
#include "planner/machine/ops_control.h"

namespace htn::op {

// The optimiser leaves trees alone. Outside them, a list is the last thing that its frame does.
HTN_INLINE bool NeedsFutures(const Cpu& cpu, Word context) {
  return cpu.machine->code->features.valued && (context & frame::kInTree) == 0;
}

// Takes the calls from the machine's `Rows`.
struct ListHeader : Transfer {
  Operand context;
  Operand place;
  Operand attempt;

  // Also charges for the frames.
  HTN_INLINE Continuation List(Cpu& cpu, Continuation after) const {
    Machine& machine = *cpu.machine;
    const std::int64_t heap = machine.heap;
    const Continuation first =
        ListCalls(machine, machine.rows.words(), {cpu[context], cpu[place], cpu[attempt]}, after);
    machine.rows.Clear();
    cpu.memory = machine.memory;
    cpu.fuel -= (machine.heap - heap) / Machine::kHeapPerStep;
    return first;
  }
};

struct CallInOrder : ListHeader {
  Target then;  // Null to return after the last call.

  HTN_INLINE void Run(Cpu cpu) const {
    const Word* const own = cpu.memory + cpu.frame;
    const Continuation after =
        then != nullptr ? Continuation{then, cpu.frame}
                        : Continuation{AsTarget(own[frame::kReturnTo]), own[frame::kReturnFrame]};
    const Continuation first = List(cpu, after);
    if (cpu.machine->halt != Halt::kNone) return cpu.Stop(this, cpu.machine->halt);
    if (NeedsFutures(cpu, cpu[context]) && first.frame != after.frame) {
      HashFutures(*cpu.machine, first.frame,
                  Hash128::ReadFrom(cpu.memory + cpu.frame + frame::kFuture));
    }
    cpu.frame = first.frame;
    return cpu.Go(first.next);
  }
};

struct Pause : Transfer {
  HTN_INLINE void Run(Cpu cpu) const {
    if ((cpu.memory[cpu.frame + frame::kContext] & frame::kWhole) != 0) return Return{}.Run(cpu);
    CollectTasksLeft(*cpu.machine, cpu.frame);
    return cpu.Stop(this, Halt::kFound);
  }
};

}  // namespace htn::op
