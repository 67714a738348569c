// The updates of one tick, as flat arrays.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "planner/live/tick.h"
#include "wire/batch_results.h"

namespace htn::wire {

struct TickReply {
  std::string error;  // Why the tick was refused. Then there is nothing else.
  // These three have an entry for each `Update`.
  std::vector<AgentId> agents;
  std::vector<PlanNumber> plans;
  BatchResults results;
  bool unsettled = false;  // See `Match::unsettled`.
  std::size_t looked_at = 0;

  void Add(const Update& update) {
    agents.push_back(update.agent);
    plans.push_back(update.plan);
    results.AddRunning(update.result, update.token);
  }
};

}  // namespace htn::wire
