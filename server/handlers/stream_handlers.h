// `PlanStream`, for any transport.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "absl/functional/any_invocable.h"
#include "absl/status/statusor.h"
#include "htn/v1/stream.pb.h"
#include "planner/live/stream_match.h"
#include "server/handlers/plan_limits.h"
#include "server/metrics/metrics.h"
#include "server/registry/registry.h"
#include "server/scheduling/memory_account.h"
#include "server/scheduling/scheduler.h"

namespace htn::server {

// Safe to share between threads.
class StreamHandlers {
 public:
  class Stream;

  // An open stream that has had a tick. Its match may only be viewed, and outlasts the stream.
  struct Listed {
    std::chrono::system_clock::time_point opened_at;
    std::shared_ptr<const StreamMatch> match;
  };

  // What the arguments refer to must outlive this, and this its streams.
  StreamHandlers(const Registry& registry, Scheduler scheduler, Metrics& metrics, PlanLimits limits)
      : registry_(registry), scheduler_(scheduler), metrics_(metrics), limits_(limits) {}

  // RESOURCE_EXHAUSTED if that would be one too many. `caller` must outlive the stream.
  absl::StatusOr<std::unique_ptr<Stream>> Open(const Caller& caller);

  std::map<std::uint64_t, Listed> List() const;                     // By id.
  std::shared_ptr<const StreamMatch> Find(std::uint64_t id) const;  // Null if it is not listed.

 private:
  const Registry& registry_;
  const Scheduler scheduler_;
  Metrics& metrics_;
  const PlanLimits limits_;
  std::atomic<std::size_t> open_ = 0;
  mutable std::mutex mutex_;
  std::uint64_t last_id_ = 0;               // Guarded by `mutex_`.
  std::map<std::uint64_t, Listed> listed_;  // Guarded by `mutex_`.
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
  absl::Status Admit(MatchSize size);
  absl::StatusOr<std::shared_ptr<const Program>> FindCurrent(const std::string& domain,
                                                             const std::string& version) const;
  absl::StatusOr<Tick> Read(const v1::PlanStreamRequest& request);
  void Play(absl::StatusOr<Tick> tick, Clock::time_point arrival, v1::PlanStreamReply& reply,
            Done done, bool may_start_here);
  void Refuse(absl::string_view why, v1::PlanStreamReply& reply, Done& done);

  StreamHandlers& handlers_;
  const Caller& caller_;
  v1::Budget budget_;
  Objective objective_ = Objective::kFirst;
  MemoryCharge charge_;   // For the match, and a reply until it is sent.
  std::uint64_t id_ = 0;  // Both from the first tick.
  std::shared_ptr<StreamMatch> match_;
  std::map<std::string, std::string> versions_;  // Of the domains that ticks have named.
  std::int64_t counted_agents_ = 0;              // In the metrics.
  bool grew_ = false;                            // The last tick added many agents.
};

}  // namespace htn::server
