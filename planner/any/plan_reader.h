// A chart's solution as the words of a `Result`.
#pragma once

#include <cstdint>
#include <vector>

#include "planner/any/chart.h"

namespace htn::any {

// Shared tables can make a plan far larger than its chart. Returns false past `max_bytes`.
bool ReadPlan(const Domain& domain, const Model& model, const Chart& chart, std::int64_t max_bytes,
              std::vector<Word>& steps, std::vector<Word>& decomposition);

}  // namespace htn::any
