// Instructions that call, choose and backtrack.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "planner/machine/frame.h"
#include "planner/machine/instruction.h"
#include "planner/machine/ops_arithmetic.h"

namespace htn::op {

struct Jump : Transfer {
  Target to;

  HTN_INLINE void Run(Cpu cpu) const { return cpu.Go(to, 0); }
};

// Goes to the target whose position is `index`.
struct Switch : Transfer {
  Operand index;
  const Target* targets;

  HTN_INLINE void Run(Cpu cpu) const { return cpu.Go(targets[cpu[index]]); }
};

struct Stop : Transfer {
  Halt halt;

  HTN_INLINE void Run(Cpu cpu) const { return cpu.Stop(this, halt); }
};

struct Backtrack : Transfer {
  HTN_INLINE void Run(Cpu cpu) const { return cpu.Backtrack(); }
};

struct Resume : Transfer {
  HTN_INLINE void Run(Cpu cpu) const { return cpu.Resume(); }
};

// Leaves a choice point that resumes at `otherwise`.
struct Try : Instruction {
  Target otherwise;

  HTN_INLINE void Run(Cpu cpu) const {
    cpu.machine->choices.top = cpu.PrepareChoice(otherwise) + 1;
    return cpu.GoPast(this);
  }
};

// Goes to the first of the methods in the bit set, and keeps `choice` only if there are others.
HTN_INLINE void GoToFirst(Cpu cpu, std::uint64_t set, const Target* methods, ChoicePoint* choice) {
  choice->datum = set & (set - 1);
  cpu.machine->choices.top = choice + (choice->datum != 0);
  return cpu.Go(methods[std::countr_zero(set)]);
}

inline constexpr int kMaxSelectTests = 12;
inline constexpr int kMaxSelectMethods = 64;

// Runs the range tests of all a task's methods without branching, which the processor could not
// predict, and tries the methods that pass.
template <int kTests>
struct Select : Transfer {
  struct Test {
    RangeTest range;
    std::uint64_t needed_by;  // A bit for each method.
  };

  std::uint64_t candidates;
  const Target* methods;
  Target again;  // A `SelectNext`.
  std::array<Test, kTests> tests;

  HTN_INLINE void Run(Cpu cpu) const {
    std::uint64_t failed = 0;
#pragma GCC unroll 16
    for (const Test& test : tests) {
      failed |= test.needed_by & -static_cast<std::uint64_t>(!test.range.Holds(cpu.memory));
    }
    const std::uint64_t set = candidates ^ failed;
    if (set == 0) [[unlikely]] {
      return cpu.Backtrack();
    }
    return GoToFirst(cpu, set, methods, cpu.PrepareChoice(again));
  }
};

struct SelectNext : Transfer {
  const Target* methods;

  HTN_INLINE void Run(Cpu cpu) const {
    ChoicePoint* const choice = cpu.machine->choices.top;
    return GoToFirst(cpu, choice->datum, methods, choice);
  }
};

struct MarkChoices : Instruction {
  Operand mark;

  HTN_INLINE void Run(Cpu cpu) const {
    cpu[mark] = cpu.machine->choices.size();
    return cpu.GoPast(this);
  }
};

// Drops the choice points made since `MarkChoices`.
struct Commit : Instruction {
  Operand mark;

  HTN_INLINE void Run(Cpu cpu) const {
    cpu.machine->choices.top = cpu.machine->choices.begin() + cpu[mark];
    return cpu.GoPast(this);
  }
};

inline constexpr int kMaxCallArguments = 4;

// Writes a word of the frame that the next instruction's call will make. It takes no step, so that
// no chunk ends, and the heap cannot move, before the call.
struct PassArgument : Instruction {
  Operand from;
  int index;

  HTN_INLINE void Run(Cpu cpu) const {
    cpu.memory[cpu.machine->heap + frame::kArguments + index] = cpu[from];
    return cpu.GoPast(this, 0);
  }
};

struct CallHeader : Transfer {
  Target to;
  Target then;  // Unused by a tail call, whose callee returns for its caller.
  std::int32_t frame_size;
  std::int32_t steps;    // Covers the frame's size.
  std::int32_t context;  // The local to inherit from.
  std::int32_t deeper;   // 1 if the callee is recursive.
  Word callee;
};

template <int kArguments, bool kTail>
struct Call : CallHeader {
  std::array<Operand, kArguments> arguments;

  HTN_INLINE void Run(Cpu cpu) const {
    const Word* const caller = cpu.memory + cpu.frame;
    const Word inherited = caller[context] + deeper;
    if ((inherited & frame::kDepthMask) > cpu.machine->max_depth) [[unlikely]] {
      cpu.machine->too_deep_callee = callee;
      return cpu.Stop(this, Halt::kTooDeep);
    }
    const std::int64_t slot = cpu.machine->heap;
    cpu.machine->heap = slot + frame_size;
    Word* const made = cpu.memory + slot;
    made[frame::kContext] = inherited;
    made[frame::kReturnTo] = kTail ? caller[frame::kReturnTo] : AsWord(then);
    made[frame::kReturnFrame] = kTail ? caller[frame::kReturnFrame] : cpu.frame;
#pragma GCC unroll 4
    for (int i = 0; i < kArguments; ++i) made[frame::kArguments + i] = cpu[arguments[i]];
    cpu.frame = slot;
    return cpu.Go(to, steps);
  }
};

struct Return : Transfer {
  HTN_INLINE void Run(Cpu cpu) const {
    const Word* const own = cpu.memory + cpu.frame;
    cpu.frame = own[frame::kReturnFrame];
    return cpu.Go(AsTarget(own[frame::kReturnTo]));
  }
};

// Applies the ancestor rule to this frame's call. If it passes, `context` is for its subtasks.
struct CheckAncestors : Branch {
  Hash128 task;
  Operand context;
  int argument_words;
  bool in_lineage;

  HTN_INLINE void Run(Cpu cpu) const {
    const Word* const own = cpu.memory + cpu.frame;
    const Word inherited = own[frame::kContext];
    const Hash128 call = task.Then(Words(own + frame::kArguments, argument_words));
    const std::int64_t record =
        cpu.machine->ancestors.Enter(cpu.Save(), inherited >> frame::kAncestorShift, call,
                                     in_lineage, (inherited & frame::kInTree) != 0);
    cpu[context] = record << frame::kAncestorShift | static_cast<std::uint32_t>(inherited);
    return Take(cpu, record != 0);
  }
};

struct SetFlags : Instruction {
  Operand to;
  Operand context;
  Word flags;

  HTN_INLINE void Run(Cpu cpu) const {
    cpu[to] = cpu[context] | flags;
    return cpu.GoPast(this);
  }
};

struct Notify : Instruction {
  const Event* event;
  Audience audience;

  HTN_INLINE void Run(Cpu cpu) const {
    if (cpu.machine->listeners[static_cast<int>(audience)] == nullptr) return cpu.GoPast(this);
    return Tell(this, cpu.memory, cpu.frame, cpu.trail, cpu.fuel, cpu.machine);
  }

  // Apart, so that the path above saves no registers.
  [[gnu::noinline]] static void Tell(const Notify* self, Word* memory, std::int64_t frame,
                                     Undo* trail, std::int64_t fuel, Machine* machine) {
    Cpu cpu{memory, frame, trail, fuel, machine};
    machine->fuel = fuel;
    Listener* const listener = machine->listeners[static_cast<int>(self->audience)];
    const bool go_on = listener->Hear(*self->event, cpu.Save());
    cpu.Restore();
    cpu.fuel = cpu.machine->fuel;
    if (!go_on) return cpu.Backtrack();
    return cpu.GoPast(self);
  }
};

// Puts a question to a listener. Without one, the answer is yes.
struct Ask : Branch {
  const Event* event;
  Audience audience;

  void Run(Cpu cpu) const {
    Listener* const listener = cpu.machine->listeners[static_cast<int>(audience)];
    if (listener == nullptr) return Take(cpu, true);
    cpu.machine->fuel = cpu.fuel;
    const bool is_yes = listener->Hear(*event, cpu.Save());
    cpu.Restore();
    cpu.fuel = cpu.machine->fuel;
    return Take(cpu, is_yes);
  }
};

}  // namespace htn::op
