// How large a program's code may be in the variants that record or trace a search.
#pragma once

#include <cstdint>

#include "htn/planner.h"

namespace htn::server {

// In the terms of `ExpandedSize`, of which plain code has fewer. It compiles nothing.
std::int64_t TermsOfLargestVariant(const Program& program);

}  // namespace htn::server
