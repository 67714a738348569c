// The difference between the expected steps and the planned ones.
#pragma once

#include <span>
#include <string>

namespace htn::cli {

// A step a line, after "  - " if it was only expected, "  + " if it was only planned, and four
// spaces if both. Long stretches that agree at the start and the end are cut to "...".
std::string DiffSteps(std::span<const std::string> expected, std::span<const std::string> planned);

}  // namespace htn::cli
