// Instructions that use what a machine keeps of the world from one search to the next.
#pragma once

#include <cstdint>
#include <limits>

#include "planner/machine/ops_arithmetic.h"

namespace htn::op {

// A table with a position for each object of a type.
struct PositionsOperand {
  PositionTable In(const Machine& machine) const {
    const Word* const memory = machine.memory;
    return {memory + memory[origin], memory[before_first] + 1, memory[before_first + 1],
            &machine.vacancies};
  }
  // Null if the search may see other positions than the world's.
  SpatialIndex* IndexIn(Machine& machine) const {
    if (!is_of_world || ((is_written || machine.has_stray_writes) && HasMoved(machine)))
      return nullptr;
    return &machine.spatial.Of(variable, type);
  }
  bool HasMoved(const Machine& machine) const;

  Slot origin;
  Slot before_first;  // The slot after this one has the last object.
  int variable;
  int type;
  bool is_of_world;
  bool is_written;  // By some action.
  // The steps taken may depend on whether `IndexIn` gives an index. Where the cache of subtasks is
  // used they must not, since it leaves another trail than a search does.
  bool counts_on_index;
};

// Lists the objects that may be within a radius of a point, or goes to `no` if there are none. See
// ops_binding.h for lists.
struct ListNear : Branch {
  PositionsOperand positions;
  Operand list;
  Operand centre;
  Operand radius;
  bool is_squared;  // The radius is that for the square of the distance.
  bool marks;       // The machine's reads get the table and the type.
  Word type_variable;

  HTN_INLINE void Run(Cpu cpu) const {
    const std::int64_t steps = Fill(cpu.Save());
    cpu.memory = cpu.machine->memory;
    if (cpu[list] == cpu[list + 1]) return cpu.Go(no, steps);
    return cpu.Go(yes, steps);
  }

  std::int64_t Fill(Machine& machine) const;
};

inline constexpr double kLastRadius = 1e290;  // It takes in any object whose position is modest.

// Gives a radius within which a point's nearest object is likely to be. The word after it counts
// how often it has grown.
struct GuessRadius : Instruction {
  PositionsOperand positions;
  Operand to;

  HTN_INLINE void Run(Cpu cpu) const {
    constexpr Word kFewObjects = 8;
    const PositionTable table = positions.In(cpu.Save());
    SpatialIndex* const index = positions.counts_on_index && table.last - table.first >= kFewObjects
                                    ? positions.IndexIn(*cpu.machine)
                                    : nullptr;
    cpu[to] = FromFloat(index != nullptr ? index->Spacing(table) : kLastRadius);
    cpu[to + 1] = 0;
    return cpu.GoPast(this);
  }
};

// Doubles that radius a few times, and then makes it the last.
struct GrowRadius : Instruction {
  Operand radius;

  HTN_INLINE void Run(Cpu cpu) const {
    constexpr int kDoublings = 5;
    cpu[radius] = FromFloat(++cpu[radius + 1] > kDoublings ? kLastRadius : 2 * cpu.Float(radius));
    return cpu.GoPast(this);
  }
};

// Bindings that score by nearness are ranked a ring at a time. After the two words of its radius, a
// ring has its least score, and then that of the ring before it.
struct SetRing : Instruction {
  static constexpr int kFloor = 2;
  static constexpr int kCeiling = 3;
  static constexpr int kWords = 4;

  Operand ring;

  HTN_INLINE void Run(Cpu cpu) const {
    constexpr double kInfinity = std::numeric_limits<double>::infinity();
    const double radius = cpu.Float(ring);
    cpu[ring + kCeiling] = cpu[ring + 1] == 0 ? FromFloat(kInfinity) : cpu[ring + kFloor];
    cpu[ring + kFloor] = FromFloat(radius == kLastRadius ? -kInfinity : -radius);
    return cpu.GoPast(this);
  }
};

// Whether each of these floats is modest.
struct IfModest : Branch {
  Operand value;
  int words;

  HTN_INLINE void Run(Cpu cpu) const {
    bool is_modest = true;
    for (int i = 0; i < words; ++i) is_modest &= std::abs(cpu.Float(value + i)) <= kModest;
    return Take(cpu, is_modest);
  }
};

// What the two instructions around a shared value have in common.
struct SharedSite {
  // Where some action writes what it reads, it is shared only until the search writes anything.
  HTN_INLINE bool Applies(const Cpu& cpu) const {
    return !(is_written || cpu.machine->has_stray_writes) ||
           cpu.trail == cpu.machine->trail.begin() + cpu.machine->agent_trail;
  }
  HTN_INLINE Word Key(const Cpu& cpu) const { return cpu[key] - cpu[first_key]; }

  const ReadSet* reads;
  Operand key;
  Operand first_key;
  Operand value;
  Operand steps_before;  // The word after it has the top of the heap.
  int number;
  int words;
  bool is_written;
};

// Goes to `yes` with the value, or to `no` for the code that works it out.
struct FindShared : Branch {
  SharedSite site;
  bool marks;

  HTN_INLINE void Run(Cpu cpu) const {
    Machine& machine = *cpu.machine;
    if (marks) machine.reads |= *site.reads;
    const SharedValues::Entry* const entry =
        site.Applies(cpu) ? machine.shared.Find(site.number, site.Key(cpu)) : nullptr;
    if (entry == nullptr || machine.StepsAt(cpu.fuel) + entry->steps >= machine.stop_at) {
      cpu[site.steps_before] = machine.StepsAt(cpu.fuel);
      cpu[site.steps_before + 1] = machine.heap;
      return cpu.Go(no);
    }
    for (int i = 0; i < site.words; ++i) cpu[site.value + i] = entry->value[i];
    return cpu.Go(yes, entry->steps);
  }
};

struct KeepShared : Instruction {
  SharedSite site;

  void Run(Cpu cpu) const {
    Machine& machine = *cpu.machine;
    machine.heap = cpu[site.steps_before + 1];  // A loop that ends early leaves its list there.
    if (SharedValues::Entry* const entry =
            site.Applies(cpu) ? machine.shared.Add(site.number, site.Key(cpu), *site.reads)
                              : nullptr) {
      entry->steps = machine.StepsAt(cpu.fuel) - cpu[site.steps_before] + 1;
      for (int i = 0; i < site.words; ++i) entry->value[i] = cpu[site.value + i];
    }
    return cpu.GoPast(this);
  }
};

}  // namespace htn::op
