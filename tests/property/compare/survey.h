// Compares the two planners over a range of seeds.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tests/property/compare/comparison.h"

namespace htn::property {

using Check = std::optional<Difference> (*)(const Trial&, Rig&);

struct Survey {
  Tally tally;
  // For each kind of difference: its seeds, and the first one's domain, problem and answers,
  // shrunk by removing whatever can go without changing the kind.
  std::vector<std::string> failures;
};

// A crash or an exception ends the process, and names the seed.
Survey RunSurvey(Check check, std::uint64_t first_seed, std::uint64_t domains) noexcept;

}  // namespace htn::property
