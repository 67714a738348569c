// One tick of a match, in slices.
#pragma once

#include <cstddef>

#include "absl/functional/any_invocable.h"
#include "absl/status/statusor.h"
#include "htn/stream.h"
#include "planner/live/stream_match.h"
#include "server/scheduling/scheduler.h"

namespace htn::server {

using TickDone = absl::AnyInvocable<void(const absl::StatusOr<wire::TickReply>&)>;

// Calls `done` once, before returning or later on another thread, and does not touch `match` after
// that. Of `order` it takes the caller, the time limit, and the options to compile code for. Unless
// `may_start_here`, even the first slice goes to the executor.
//
// A malformed tick gets a reply that says so. `done` gets a status, and the match is of no further
// use, if it refused the tick otherwise, the caller has gone, the executor abandoned the job, the
// reply came to more than `max_bytes`, or the match's `AdmitSize` refused it with the reply.
void ScheduleTick(const Scheduler& scheduler, Order order, StreamMatch& match, Tick tick,
                  std::size_t max_bytes, TickDone done, bool may_start_here = true);

}  // namespace htn::server
