// The most that one request may ask for.
#pragma once

#include <cstddef>
#include <cstdint>

#include "htn/planner.h"

namespace htn::server {

struct PlanLimits {
  // A request's budget, the default one too, is lowered to this. The steps last several minutes.
  Budget budget = {.steps = 100'000'000'000, .depth = 10'000'000, .bytes = 1 << 30};
  std::size_t batch_agents = 1'000'000;
  std::size_t streams = 1000;  // Open at one time, on the whole server.
  std::size_t stream_agents = 100'000;
  std::int64_t stream_bytes = 1 << 30;  // What one stream keeps.
};

}  // namespace htn::server
