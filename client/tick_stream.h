// One call of `PlanStream`, for a game that keeps its own books. Most use a `Runner` instead.
#pragma once

#include "absl/status/status.h"
#include "planner/live/match.h"
#include "wire/tick_reply.h"

namespace htn::client {

// From `Client::OpenStream`. Dropping it ends the match.
class TickStream {
 public:
  virtual ~TickStream() = default;

  // Sends a tick and waits for its reply, within the client's timeout. A failure ends the stream.
  virtual absl::Status Exchange(const Tick& tick, wire::TickReply& reply) = 0;
  // Ends the stream. Only this may be called from another thread.
  virtual void Cancel() = 0;
};

}  // namespace htn::client
