// What a client says of an agent's running plan when the server does not hold it.
#pragma once

#include <string>

#include "htn/planner.h"

namespace htn::wire {

struct Running {
  std::string token;  // From the latest answer that had one. Empty before the first.
  Progress progress;
  bool repeat = false;
};

}  // namespace htn::wire
