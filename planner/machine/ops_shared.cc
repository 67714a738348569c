#include "planner/machine/ops_shared.h"

#include <algorithm>
#include <cmath>

namespace htn::op {

// A longer trail would take longer to go through than the table.
bool PositionsOperand::HasMoved(const Machine& machine) const {
  const PositionTable table = In(machine);
  const Word start = machine.memory[origin];
  return machine.trail.size() - machine.agent_trail > table.last - table.first + 1 ||
         std::any_of(
             machine.trail.begin() + machine.agent_trail, machine.trail.top, [&](const Undo& undo) {
               const auto slot = static_cast<Slot>(undo.slot);
               return slot >= start + 3 * table.first && slot < start + 3 * (table.last + 1);
             });
}

// Its charge does not depend on whether there is a grid yet.
std::int64_t ListNear::Fill(Machine& machine) const {
  const Word count =
      machine.memory[positions.before_first + 1] - machine.memory[positions.before_first];
  machine.ReserveHeap(count + 1);
  if (marks) {
    machine.reads.AddVariable(positions.variable);
    machine.reads.AddVariable(type_variable);
  }
  const Word* const at = &machine[centre];
  const Point point = {ToFloat(at[0]), ToFloat(at[1]), ToFloat(at[2])};
  double reach = ToFloat(machine[radius]);
  if (is_squared && reach > 0) reach = std::sqrt(reach);
  Word* const first = machine.memory + machine.heap;
  SpatialIndex* const index = positions.IndexIn(machine);
  const PositionTable table = positions.In(machine);
  const Word* const end = index != nullptr ? index->Find(table, point, reach, first)
                                           : SpatialIndex::Scan(table, point, reach, first);
  machine[list + 1] = machine.heap;
  machine[list] = machine.heap += end - first;
  return 8 + (end - first) +
         (index != nullptr && positions.counts_on_index ? count >> 10 : count >> 1);
}

}  // namespace htn::op
