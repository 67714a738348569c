// Reads the plan tokens of format 1, which clients may still hold. Nothing writes them any more.
#pragma once

#include <string_view>

#include "planner/live/token_names.h"

namespace htn {

inline constexpr Word kFirstTokenFormat = 1;

// Reads all that lies between the format's number and the seal. The plan is outdated if the token
// is for another `version`, or names anything that is gone.
RunningPlan ReadFormat1(const Program& program, std::string_view version, NameReader& in);

}  // namespace htn
