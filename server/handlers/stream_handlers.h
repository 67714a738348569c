// `PlanStream`, for any transport.
#pragma once

#include <atomic>
#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "absl/functional/any_invocable.h"
#include "absl/status/statusor.h"
#include "htn/v1/stream.pb.h"
#include "planner/live/match.h"
#include "server/handlers/plan_limits.h"
#include "server/metrics/metrics.h"
#include "server/registry/registry.h"
#include "server/scheduling/scheduler.h"

namespace htn::server {

// Safe to share between threads.
class StreamHandlers {
 public:
  class Stream;

  // What the arguments refer to must outlive this, and this its streams.
  StreamHandlers(const Registry& registry, Scheduler scheduler, Metrics& metrics, PlanLimits limits)
      : registry_(registry), scheduler_(scheduler), metrics_(metrics), limits_(limits) {}

  // RESOURCE_EXHAUSTED if that would be one too many. `caller` must outlive the stream.
  absl::StatusOr<std::unique_ptr<Stream>> Open(const Caller& caller);

 private:
  const Registry& registry_;
  const Scheduler scheduler_;
  Metrics& metrics_;
  const PlanLimits limits_;
  std::atomic<std::size_t> open_ = 0;
};

class StreamHandlers::Stream {
 public:
  using Done = absl::AnyInvocable<void(const absl::Status&)>;

  Stream(StreamHandlers& handlers, const Caller& caller);
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream();

  // Fills an empty `reply` and calls `done`, before returning or later on another thread. If that
  // gets an error, the stream is over. Until then it takes no other tick, and must not be
  // destroyed.
  void Answer(const v1::PlanStreamRequest& request, v1::PlanStreamReply& reply, Done done);
  // Call it once the reply is sent and both messages are freed.
  void Tidy();

 private:
  absl::Status Begin(const v1::StreamOptions& asked);
  absl::StatusOr<std::shared_ptr<const Program>> FindCurrent(const std::string& domain,
                                                             const std::string& version) const;
  absl::StatusOr<Tick> Read(const v1::PlanStreamRequest& request);

  StreamHandlers& handlers_;
  const Caller& caller_;
  v1::Budget budget_;
  Objective objective_ = Objective::kFirst;
  std::optional<Match> match_;                   // From the first tick.
  std::map<std::string, std::string> versions_;  // Of the domains that ticks have named.
  std::int64_t counted_agents_ = 0;              // In the metrics.
  bool grew_ = false;                            // The last tick added many agents.
};

}  // namespace htn::server
