// Emits the choice among alternatives that each need some ranges to hold.
#pragma once

#include <span>
#include <vector>

#include "planner/compiler/ranges.h"
#include "planner/compiler/unit.h"

namespace htn {

struct Alternative {
  std::vector<Range> ranges;
  Label label;
};

// Emits an `op::Select` that goes to each alternative whose ranges hold, in order. Returns false,
// having emitted nothing, if there are too many of either.
bool EmitSelect(std::span<const Alternative> alternatives, Unit& unit);

// A table of the alternatives' addresses.
const Target* TableOf(std::span<const Alternative> alternatives, Assembler& assembler);

}  // namespace htn
