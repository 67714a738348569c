// Puts one trial to the reference, and to the real planner in every way that it can be asked.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "htn/planner.h"
#include "tests/property/generate/generate.h"
#include "tests/reference/coverage.h"

namespace htn::property {

struct Difference {
  std::string kind;    // The property that is broken.
  std::string detail;  // The problem and both answers.
};

struct Tally {
  std::map<std::string, std::int64_t> counts;
  reference::Coverage coverage;  // Of the searches that the reference finished.
};

// What is kept from trial to trial, so that anything stale in it shows.
struct Rig {
  Planner planner;
  PlanCache roomy_cache{32 << 20};
  PlanCache tiny_cache{16 << 10};
  Tally tally;
};

// The first difference.
std::optional<Difference> Compare(const Trial& trial, Rig& rig);

}  // namespace htn::property
