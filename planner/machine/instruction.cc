#include "planner/machine/instruction.h"

namespace htn {

void SuspendAt(const Instruction* self, Word* /*memory*/, std::int64_t frame, Undo* trail,
               std::int64_t fuel, Machine* machine) {
  machine->next = self;
  machine->frame = frame;
  machine->trail.top = trail;
  machine->fuel = fuel;
}

void RaiseAt(const Instruction* self, Word* memory, std::int64_t frame, Undo* trail,
             std::int64_t fuel, Machine* machine) {
  Cpu cpu{memory, frame, trail, fuel, machine};
  const Target recover = machine->code->sites.at(self).recover;
  if (recover == nullptr) return cpu.Stop(self, machine->halt);
  machine->halt = Halt::kNone;
  return cpu.Go(recover);
}

}  // namespace htn
