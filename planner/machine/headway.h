// Notices when a search for the first plan spends its steps on branches that fail.
//
// Such a search starts again with a memory of the states and tasks that have led nowhere, which
// changes no plan. That code is slower, so unless the memory soon pays, the search starts a third
// time without it. Each decision depends on counts that are the same with and without a cache.
#pragma once

#include <cstdint>

#include "planner/machine/machine.h"

namespace htn {

// The steps taken beyond what a plan of this length would explain.
inline std::int64_t WasteOf(const Machine& machine) {
  constexpr std::int64_t kStepsPerWord = 64;
  return machine.steps() - kStepsPerWord * machine.plan.size();
}

struct Headway {
  // The most that waste can be above its value at the end of the same chunk.
  static constexpr std::int64_t kUnseenWaste = 64 * (Machine::kChunk + 1) * Machine::kItemsPerStep;

  std::int64_t period = 1 << 17;  // Waste is checked at each multiple of this many steps.
  std::int64_t max_waste = 3 << 17;
  std::int64_t visits_per_repeat = 64;  // With more, the memory does not pay.
};

}  // namespace htn
