// What `htn bench` measures.
#pragma once

#include <cstdint>
#include <map>

#include "htn/planner.h"

namespace htn::cli {

// The answers of one pass over the problems.
struct Tally {
  std::map<Outcome, std::int64_t> outcomes;
  std::int64_t steps = 0;

  void Add(Outcome outcome, std::int64_t step_count) {
    ++outcomes[outcome];
    steps += step_count;
  }
  std::int64_t plans() const {
    std::int64_t total = 0;
    for (const auto& [outcome, count] : outcomes) total += count;
    return total;
  }
  double mean_steps() const { return static_cast<double>(steps) / static_cast<double>(plans()); }
};

struct BenchReport {
  double ns_per_plan = 0;  // Of the best trial.
  int trials = 0;
  Tally tally;
};

}  // namespace htn::cli
