// What a version counts towards the limit on memory.
#pragma once

#include <cstdint>

#include "htn/domain.h"

namespace htn::server {

// About what the domain takes once it is compiled, without the code that is compiled on first use.
// It comes from counts alone, so every replica finds the same.
std::int64_t EstimateBytes(const Domain& domain);

}  // namespace htn::server
