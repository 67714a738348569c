// The measurements. All take the settings `domain` and `seconds`, and all but `Registration` take
// `problems`. Only `WarmCache` and `ColdCache` use a cache, and `Load` with `cache`.
#pragma once

#include "bench/probe/scene.h"
#include "bench/probe/timing.h"

namespace htn::bench {

// In-process.

// `TimePlans` on one planner, with its `bytes`. Takes `explain`, and `running` to judge each
// agent's unfinished plan.
Figures Embedded(const Settings& settings);
// A plan's `time` from a cache that has seen only the problems of `warm`, the share of requests
// that were `hits`, the `subtask_hits` for each, and its time `uncached`.
Figures WarmCache(const Settings& settings);
// A plan's CPU `time` in a batch with an empty cache, and `uncached`. Problems that the cache could
// answer from earlier ones are left out, which leaves `agents`. Subtasks may still have `hits`.
Figures ColdCache(const Settings& settings);
// A plan's time in a batch of `agents`, on pools of `one` and `two` threads.
Figures Threads(const Settings& settings);

// Through the server at `address`, which has the domain.

// `TimePlans`, with `running` as above. The first takes `explain`, and the others `agents`.
Figures ByPlan(const Settings& settings);
Figures ByBatch(const Settings& settings);
Figures ByStream(const Settings& settings);
// Calls of `Plan`, or with `agents` of `PlanBatch`, from `callers` threads: at random times with a
// mean `rate` a second, or else without a pause. Reports the `rate` reached, the latencies `p50`
// and `p99` from when each call was due, and the `cpu` for a call of the process `pid`.
Figures Load(const Settings& settings);

// The `time` to load and compile a new version, or with `address` to register it.
Figures Registration(const Settings& settings);

}  // namespace htn::bench
