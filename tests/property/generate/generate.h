// A random domain with several problems for it. The same seed and compiler give the same ones.
#pragma once

#include <cstdint>
#include <vector>

#include "htn/document.h"
#include "htn/load.h"

namespace htn::property {

struct Trial {
  std::uint64_t seed = 0;
  Node domain;
  // Most differ from the one before in a single value, which is what fools a cache.
  std::vector<Node> problems;
};

Trial Generate(std::uint64_t seed);

// Loads the domain from its YAML text.
LoadedDomain LoadTrial(const Trial& trial);

}  // namespace htn::property
