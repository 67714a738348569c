// Instructions that bind variables to each member of a type or each row of a list.
//
// A list lies on the heap, last row first. A loop over it keeps two words, a cursor and the list's
// first slot, and frees the list when they meet. A list of a whole type takes no room: its two
// words are the latest member and the one after the last, so the first is the lower.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <functional>
#include <limits>

#include "planner/machine/instruction.h"
#include "planner/machine/ops_arithmetic.h"
#include "planner/machine/ops_state.h"
#include "planner/model/weight_draw.h"

namespace htn::op {

// Counts `variable` up, and goes to `no` once it has passed `last`.
struct NextMember : Branch {
  Operand variable;
  Operand last;

  HTN_INLINE void Run(Cpu cpu) const { return Take(cpu, ++cpu[variable] <= cpu[last]); }
};

// The same for an object type, but passes over vacant numbers.
struct NextObject : Branch {
  Operand variable;
  Operand last;

  HTN_INLINE void Run(Cpu cpu) const {
    cpu[variable] = cpu.machine->vacancies.NextObject(cpu[variable]);
    return Take(cpu, cpu[variable] <= cpu[last]);
  }
};

struct IfVacant : Branch {
  Operand object;

  // It moves on to the end of a run of vacancies, so that a loop passes over them all at once.
  HTN_INLINE void Run(Cpu cpu) const {
    const Vacancies& vacancies = cpu.machine->vacancies;
    const bool is_vacant = vacancies.Has(cpu[object]);
    if (is_vacant) cpu[object] = vacancies.NextObject(cpu[object]) - 1;
    return Take(cpu, is_vacant);
  }
};

// Like `NextMember`, but passes over the members whose entry, keyed by `variable` alone, is false.
struct NextTrueMember : Branch {
  DenseEntry entry;
  Operand last;

  HTN_INLINE void Run(Cpu cpu) const {
    const Word* const table = cpu.memory + cpu.memory[entry.origin];
    const Word start = cpu[entry.key];
    const Word end = cpu[last];
    Word member = start + 1;
    while (member <= end && table[member] == 0) ++member;
    cpu[entry.key] = member;
    const std::int64_t steps = 1 + (member - start) / 4;
    if (member <= end) return cpu.Go(yes, steps);
    return cpu.Go(no, steps);
  }
};

HTN_INLINE void OpenList(Cpu& cpu, Operand list, std::int64_t words) {
  cpu[list + 1] = cpu.machine->heap;
  cpu[list] = cpu.machine->heap += words;
}

struct ListMembers : Instruction {
  Operand list;
  Operand before_first;
  Operand last;

  HTN_INLINE void Run(Cpu cpu) const {
    ListAll(cpu.Save());
    return cpu.GoPast(this);
  }

  void ListAll(Machine& machine) const {
    machine[list] = machine[before_first];
    machine[list + 1] = machine[last] + 1;
  }
};

// Lists the members that are one key of a sparse table's entries, among those that differ from the
// default and agree with the known keys. The members' type may be narrower than the key's.
struct ListMatches : ListMembers {
  struct Key {
    Operand value;
    std::int32_t position;
    bool is_object;
  };

  const Key* known;
  int known_count;
  int table;
  int position;

  HTN_INLINE void Run(Cpu cpu) const {
    const std::int64_t steps = Fill(cpu.Save());
    cpu.Restore();
    return cpu.GoPast(this, steps);
  }

  std::int64_t Fill(Machine& machine) const;
};

struct NextRow : Branch {
  Operand list;
  Operand to;
  int width;

  HTN_INLINE void Run(Cpu cpu) const {
    Word* const cursor = &cpu[list];
    if (cursor[0] <= cursor[1]) {
      if (cursor[0] < cursor[1]) return Take(cpu, (cpu[to] = ++cursor[0]) < cursor[1]);
      cpu.machine->heap = cursor[1];
      return cpu.Go(no);
    }
    const Word* const row = cpu.memory + (cursor[0] -= width);
    Word* const locals = &cpu[to];
    locals[0] = row[0];
    for (int i = 1; i < width; ++i) locals[i] = row[i];
    return cpu.Go(yes);
  }
};

// Adds words to the machine's `Rows`.
struct AddToRow : Instruction {
  const Operand* words;
  int count;

  HTN_INLINE void Run(Cpu cpu) const {
    for (int i = 0; i < count; ++i) cpu.machine->rows.Append(cpu[words[i]]);
    return cpu.GoPast(this, 1 + count / Machine::kHeapPerStep);
  }
};

struct RankRow : Instruction {
  Operand score;
  bool is_float;

  HTN_INLINE void Run(Cpu cpu) const {
    cpu.machine->rows.Rank(is_float ? OrderedBits(cpu[score]) : cpu[score]);
    return cpu.GoPast(this);
  }
};

// Turns the machine's ranked `Rows` into a list.
struct ListRanked : Instruction {
  Operand list;
  int width;

  HTN_INLINE void Run(Cpu cpu) const {
    Machine& machine = *cpu.machine;
    const std::int64_t steps = 1 + machine.rows.size();
    machine.ReserveHeap(machine.rows.size());
    cpu.memory = machine.memory;
    OpenList(cpu, list, machine.rows.WriteRanked(width, cpu.memory + machine.heap));
    machine.rows.Clear();
    return cpu.GoPast(this, steps);
  }
};

// Turns them into a list that is not in order yet, since most searches need only the best row. Each
// row has its score before it, and the word after the list's two counts the rows taken.
struct ListScored : Instruction {
  Operand list;
  int width;

  HTN_INLINE void Run(Cpu cpu) const {
    Machine& machine = *cpu.machine;
    const std::int64_t steps = 1 + machine.rows.size();
    machine.ReserveHeap(2 * machine.rows.size());
    cpu.memory = machine.memory;
    OpenList(cpu, list, machine.rows.WriteScored(width, cpu.memory + machine.heap));
    cpu[list + 2] = 0;
    machine.rows.Clear();
    return cpu.GoPast(this, steps);
  }
};

// Takes the best row that is left of such a list, unless `limit` have been taken.
struct NextScored : Branch {
  Operand list;
  Operand to;
  std::int64_t limit;
  int width;

  HTN_INLINE void Run(Cpu cpu) const {
    Word* const cursor = &cpu[list];
    if (cursor[0] == cursor[1] || cursor[2] == limit) {
      cpu.machine->heap = cursor[1];
      return cpu.Go(no);
    }
    if (cursor[2]++ < 2 && cursor[0] - cursor[1] > width + 1) Order(cpu.Save());
    std::copy_n(cpu.memory + (cursor[0] -= width + 1) + 1, width, &cpu[to]);
    return cpu.Go(yes);
  }

  // The first time it moves the best row to the end, and the second time it sorts the rest.
  void Order(Machine& machine) const;
};

// See weight_draw.h.
struct DescendTo : Instruction {
  Operand to;
  Operand place;
  int position;

  HTN_INLINE void Run(Cpu cpu) const {
    cpu[to] = static_cast<Word>(Descend(cpu[place], position));
    return cpu.GoPast(this);
  }
};

struct Draw : Instruction {
  Operand to;
  Operand place;
  Operand weight;
  int position;

  HTN_INLINE void Run(Cpu cpu) const {
    cpu[to] = FromFloat(WeightDraw(Descend(cpu[place], position), cpu.Float(weight)));
    return cpu.GoPast(this);
  }
};

// Descends by an object's position in its type, which saving and loading a match do not change.
struct DescendToObject : Instruction {
  Operand place;
  Operand object;
  Operand before_first;

  HTN_INLINE void Run(Cpu cpu) const {
    const Vacancies& vacancies = cpu.machine->vacancies;
    const Word number = std::max(cpu[object], cpu[before_first]);
    Word position = number - cpu[before_first];
    if (position > 0 && vacancies.any()) {
      position -= vacancies.CountBelow(number) - vacancies.CountBelow(cpu[before_first] + 1);
    }
    cpu[place] = static_cast<Word>(Descend(cpu[place], position));
    return cpu.GoPast(this, 1 + (vacancies.any() ? number >> 8 : 0));
  }
};

struct DescendToMember : Instruction {
  Operand place;
  Operand member;

  HTN_INLINE void Run(Cpu cpu) const {
    cpu[place] = static_cast<Word>(Descend(cpu[place], cpu[member] + 1));
    return cpu.GoPast(this);
  }
};

struct Random : Instruction {
  Operand to;
  Operand place;
  Operand low;
  Operand high;
  bool is_float;

  HTN_INLINE void Run(Cpu cpu) const {
    if (is_float ? cpu.Float(low) > cpu.Float(high) : cpu[low] > cpu[high]) {
      return cpu.Raise(this, Halt::kEmptyRange);
    }
    cpu[to] = is_float ? FromFloat(RandomFloat(cpu[place], cpu.Float(low), cpu.Float(high)))
                       : RandomInt(cpu[place], cpu[low], cpu[high]);
    return cpu.GoPast(this);
  }
};

}  // namespace htn::op
