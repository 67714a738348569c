// Instructions that read and write the state, and that add to the plan.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>

#include "planner/machine/instruction.h"
#include "planner/machine/ops_arithmetic.h"

namespace htn::op {

struct Store : Instruction {
  Operand from;
  Slot slot;

  HTN_INLINE void Run(Cpu cpu) const {
    cpu.Write(slot, cpu[from]);
    return cpu.GoPast(this);
  }
};

// Two keys, each times the stride in a slot. See `Storage`.
struct KeyPair {
  Operand a;
  Operand b;
  Slot a_stride;
  Slot b_stride;

  HTN_INLINE Word Sum(const Cpu& cpu) const {
    return cpu[a] * cpu.memory[a_stride] + cpu[b] * cpu.memory[b_stride];
  }
};

struct CombineKeys : Instruction {
  Operand to;
  KeyPair keys;

  HTN_INLINE void Run(Cpu cpu) const {
    cpu[to] = keys.Sum(cpu);
    return cpu.GoPast(this);
  }
};

struct DenseEntry {
  Operand key;
  Slot origin;
  std::int32_t stride;

  HTN_INLINE std::int64_t SlotIn(const Cpu& cpu) const {
    return cpu.memory[origin] + cpu[key] * stride;
  }
};

template <int kWords>
struct LoadDense : Instruction {
  Operand to;
  DenseEntry entry;

  HTN_INLINE void Run(Cpu cpu) const {
    std::memcpy(&cpu[to], cpu.memory + entry.SlotIn(cpu), kWords * sizeof(Word));
    return cpu.GoPast(this);
  }
};

struct IfDense : Branch {
  DenseEntry entry;

  HTN_INLINE void Run(Cpu cpu) const { return Take(cpu, cpu.memory[entry.SlotIn(cpu)] != 0); }
};

template <int kWords>
struct StoreDense : Instruction {
  Operand from;
  DenseEntry entry;

  HTN_INLINE void Run(Cpu cpu) const {
    const std::int64_t slot = entry.SlotIn(cpu);
    for (int i = 0; i < kWords; ++i) cpu.Write(slot + i, (&cpu[from])[i]);
    return cpu.GoPast(this);
  }
};

struct LoadSparse : Instruction {
  Operand to;
  KeyPair keys;
  int table;

  HTN_INLINE void Run(Cpu cpu) const {
    cpu[to] = cpu.machine->CurrentSparse().table(table).Get(keys.Sum(cpu));
    return cpu.GoPast(this);
  }
};

struct StoreSparse : Instruction {
  Operand from;
  KeyPair keys;
  int table;

  HTN_INLINE void Run(Cpu cpu) const {
    cpu.Save().WriteSparse(table, keys.Sum(cpu), cpu[from]);
    cpu.Restore();
    return cpu.GoPast(this);
  }
};

// Goes to `yes` with the value, or records the entry as missing and goes to `no`.
struct LoadSensed : Branch {
  Operand to;
  KeyPair keys;
  int table;
  int words;
  int variable;
  int key_count;

  HTN_INLINE void Run(Cpu cpu) const {
    SparseStore& sparse = cpu.machine->CurrentSparse();
    const Word key = keys.Sum(cpu);
    const int cell = sparse.table(table).Find(key);  // A vec3's three tables have the same cells.
    if (cell == SparseTable::kAbsent) {
      cpu.machine->missing.Add(variable, sparse.table(table), key_count, key);
      return cpu.Go(no);
    }
    for (int i = 0; i < words; ++i) (&cpu[to])[i] = sparse.table(table + i).value(cell);
    return cpu.Go(yes);
  }
};

struct MarkVariable : Instruction {
  Word variable;

  HTN_INLINE void Run(Cpu cpu) const {
    cpu.machine->reads.AddVariable(variable);
    return cpu.GoPast(this);
  }
};

struct MarkEntry : Instruction {
  Word variable;
  Operand first_key;
  Operand second_key;

  HTN_INLINE void Run(Cpu cpu) const {
    cpu.machine->MarkEntry(ReadSet::HashOf(variable, cpu[first_key], cpu[second_key]));
    return cpu.GoPast(this);
  }
};

struct IfPlanWillRun : Branch {
  HTN_INLINE void Run(Cpu cpu) const { return Take(cpu, cpu.machine->plan_will_run); }
};

// Whether the step that comes now is a plan's first, and must have its `while` as well as its
// `when`.
struct IfWhileIsNeeded : Branch {
  HTN_INLINE void Run(Cpu cpu) const { return Take(cpu, cpu.machine->NeedsWhile()); }
};

template <int kWords>
struct AddToPlan : Instruction {
  std::array<Operand, kWords> words;

  HTN_INLINE void Run(Cpu cpu) const {
    Word* const top = cpu.machine->plan.top;
    cpu.machine->plan.top = top + kWords;
#pragma GCC unroll 4
    for (int i = 0; i < kWords; ++i) top[i] = cpu[words[i]];
    return cpu.GoPast(this);
  }
};

// slot = slot * factor + term. With a factor of 0 it sets a value of any type.
struct Update {
  std::int64_t slot;
  Word factor;
  Word term;
};

inline constexpr int kMaxActTests = 3;
inline constexpr int kMaxActUpdates = Machine::kItemsPerStep;
inline constexpr int kMaxActWords = Machine::kItemsPerStep;

// The usual work of one or more actions in one instruction: backtracks unless the tests hold, makes
// the updates, and adds constant words to the plan. An overflow in update i is raised at the
// address i bytes into the instruction, so that each update has a site of its own.
template <int kTests, int kUpdates>
struct Act : Transfer {
  Target next;
  std::int64_t word_count;
  std::array<Word, kMaxActWords> words;
  std::array<RangeTest, kTests> tests;
  std::array<Update, kUpdates> updates;

  Target SiteOf(int update) const { return AsTarget(AsWord(this) + update); }

  HTN_INLINE void Run(Cpu cpu) const {
#pragma GCC unroll 4
    for (int i = 0; i < kTests; ++i) {
      if (!tests[i].Holds(cpu.memory)) return cpu.Backtrack();
    }
#pragma GCC unroll 4
    for (int i = 0; i < kUpdates; ++i) {
      Word value = cpu.memory[updates[i].slot];
      if (__builtin_mul_overflow(value, updates[i].factor, &value) ||
          __builtin_add_overflow(value, updates[i].term, &value)) [[unlikely]] {
        return cpu.Raise(SiteOf(i), Halt::kOverflow);
      }
      cpu.Write(updates[i].slot, value);
    }
    Word* const top = cpu.machine->plan.top;
    cpu.machine->plan.top = top + word_count;
    std::memcpy(top, words.data(), sizeof(words));
    return cpu.Go(next);
  }
};

}  // namespace htn::op
