// Runs the calls of an `any_order` method: the next call is the first remaining one that leads to a
// plan.
//
// A call is independent if no other call in its list changes what it uses, or uses what it changes.
// It then does the same wherever it stands, so any order can be rearranged to put it first. If that
// gave no plan, no later call needs to be tried in its place. If it could not even finish, the list
// is doomed. The other calls then still run, without it, because one of them may raise an error.
//
// Which calls are independent is worked out only when the first order fails.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "planner/machine/ops_agenda.h"

namespace htn {

// One way in which a callee, or anything that it calls, may use a variable.
struct VariableUse {
  // Uses of the same kind do not disturb each other, except for `kWrite`.
  enum class Kind : std::uint8_t { kRead, kRaise, kLower, kWrite };

  struct Key {
    static constexpr int kConstant = -1;

    int argument_word = kConstant;
    Word constant = 0;
    friend auto operator<=>(const Key&, const Key&) = default;
  };

  int callee = 0;
  int variable = 0;
  Kind kind = Kind::kRead;
  // Two uses of a variable that differ in these are of different entries.
  std::array<Key, 2> keys;
  friend auto operator<=>(const VariableUse&, const VariableUse&) = default;
};

// The words that a list keeps in its method's frame. Backtracking restores the first five.
namespace order {
inline constexpr int kLeft = 0;  // Two words: the sum of the remaining calls' hashes.
inline constexpr int kIsDoomed = 2;
inline constexpr int kProgressWords = 3;  // Those three say how far the list has got.
inline constexpr int kFirstLeft = 3;      // A cell, or 0.
inline constexpr int kRunning = 4;        // The cell that was taken last.
inline constexpr int kCells = 5;
inline constexpr int kUnjudgedCalls = 6;  // All of them, until the independent ones are marked.
inline constexpr int kWords = 7;
}  // namespace order

// The words of a cell on the heap. There is one for each call.
namespace cell {
inline constexpr int kNext = 0;
inline constexpr int kCall = 1;
inline constexpr int kIsIndependent = 2;
inline constexpr int kHasFinished = 3;  // Since it was last taken.
inline constexpr int kPlansPassed = 4;  // `Machine::plans_passed` at that time.
inline constexpr int kWords = 5;
}  // namespace cell

// Both work on the words of `order` at `list`, and return the steps to charge.
std::int64_t OpenAnyOrder(Machine& machine, std::int64_t list, std::int64_t first_call,
                          bool hashes);
std::int64_t MarkIndependentCalls(Machine& machine, std::int64_t list,
                                  std::span<const VariableUse> uses);

namespace op {

// Lists the calls, and goes to the `TakeCall` at `take`.
struct CallInAnyOrder : ListHeader {
  Operand list;
  Target take;

  HTN_INLINE void Run(Cpu cpu) const {
    const Continuation first = List(cpu, {take, 0});
    if (cpu.machine->halt != Halt::kNone) return cpu.Stop(this, cpu.machine->halt);
    const std::int64_t steps = OpenAnyOrder(*cpu.machine, list.SlotIn(cpu.frame), first.frame,
                                            NeedsFutures(cpu, cpu[context]));
    cpu.memory = cpu.machine->memory;
    return cpu.Go(take, steps);
  }
};

// Where each call returns to.
struct FinishCall : Instruction {
  Operand list;

  HTN_INLINE void Run(Cpu cpu) const {
    cpu.memory[cpu[list + order::kRunning] + cell::kHasFinished] = 1;
    return cpu.GoPast(this, 0);
  }
};

// Unlinks one remaining call and runs it: the first, or after backtracking, the one after the last
// tried. Goes to `done` when none remains.
template <bool kAgain>
struct TakeCall : Transfer {
  Operand list;
  Target finish;
  Target again;
  Target done;
  std::span<const VariableUse> uses;  // Ascending.
  bool knows_uses;                    // Otherwise no call is independent.
  bool has_while;                     // Then it matters which step is a plan's first.

  HTN_INLINE void Run(Cpu cpu) const {
    Machine& machine = *cpu.machine;
    Word* const memory = cpu.memory;
    const std::int64_t own = list.SlotIn(cpu.frame);
    std::int64_t link = own + order::kFirstLeft;
    std::int64_t steps = 1;
    if constexpr (kAgain) {
      link = static_cast<std::int64_t>(machine.choices.top->datum);
      const std::int64_t tried = memory[link];
      if (knows_uses) steps += MarkIndependentCalls(machine, own, uses);
      if (memory[tried + cell::kIsIndependent] == 0 || (has_while && machine.NeedsWhile()) ||
          memory[tried + cell::kPlansPassed] != machine.plans_passed) {
        link = tried + cell::kNext;
      } else if (memory[tried + cell::kHasFinished] != 0) {
        return cpu.Go(machine.code->backtrack, steps);
      } else {
        ++steps;
        Unlink(cpu, own, link);
        cpu.Write(own + order::kIsDoomed, 1);
      }
    }

    const std::int64_t taken = memory[link];
    if (taken == 0) return memory[own + order::kIsDoomed] != 0 ? cpu.Backtrack() : cpu.Go(done);
    if (memory[taken + cell::kNext] != 0) {
      cpu.PrepareChoice(again)->datum = link;
      ++machine.choices.top;
    }
    Unlink(cpu, own, link);
    cpu.Write(own + order::kRunning, taken);
    memory[taken + cell::kHasFinished] = 0;
    memory[taken + cell::kPlansPassed] = machine.plans_passed;

    const std::int64_t call = memory[taken + cell::kCall];
    memory[call + frame::kReturnTo] = AsWord(finish);
    memory[call + frame::kReturnFrame] = cpu.frame;
    if (NeedsFutures(cpu, memory[call + frame::kContext])) {
      Hash128::ReadFrom(memory + cpu.frame + frame::kFuture)
          .Then(Words(memory + own, order::kProgressWords))
          .WriteTo(memory + call + frame::kFuture);
    }
    cpu.frame = call;
    return cpu.Go(machine.code->entry(memory[call + frame::kCallee]).start, steps);
  }

  // Removes the cell that `link` points to, with up to three writes.
  HTN_INLINE static void Unlink(Cpu& cpu, std::int64_t own, std::int64_t link) {
    const Word* const taken = cpu.memory + cpu.memory[link];
    cpu.Write(link, taken[cell::kNext]);
    if (!NeedsFutures(cpu, cpu.memory[taken[cell::kCall] + frame::kContext])) return;
    std::array<Word, 2> left{};
    (Hash128::ReadFrom(cpu.memory + own + order::kLeft) -
     HashCall(*cpu.machine, taken[cell::kCall]))
        .WriteTo(left.data());
    cpu.Write(own + order::kLeft, left[0]);
    cpu.Write(own + order::kLeft + 1, left[1]);
  }
};

}  // namespace op
}  // namespace htn
