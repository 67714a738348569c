// A channel to the replicas, and what each call over it carries. Internal to the library.
#pragma once

#include <grpcpp/channel.h>
#include <grpcpp/client_context.h>

#include <algorithm>
#include <chrono>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "client/channel_keeper.h"
#include "client/deadline.h"
#include "htn/client.h"
#include "htn/v1/service.grpc.pb.h"

namespace htn::client {

using WallClock = std::chrono::system_clock;  // The one that gRPC takes.
using Stub = v1::PlanService::Stub;

inline absl::Status StatusOf(const grpc::Status& status) {
  return {static_cast<absl::StatusCode>(status.error_code()), status.error_message()};
}

struct Connection {
  // Sets the token that `Authorize` adds. One that a header cannot hold sets `status` instead.
  void SetToken(const std::string& token);

  void Authorize(grpc::ClientContext& context) const {
    if (!authorization.empty()) context.AddMetadata("authorization", authorization);
  }

  std::shared_ptr<grpc::Channel> channel;
  std::shared_ptr<Stub> stub = std::make_shared<Stub>(channel);
  std::shared_ptr<ChannelKeeper> keeper = std::make_shared<ChannelKeeper>(channel);
  Seconds retry_for = Endpoint().retry_for;
  absl::Status address_status;
  std::string authorization;
  absl::Status status;  // Why no call can be made: a bad address or token.
};

// When to try a call again. gRPC's own retries stop once a reply has begun to arrive, which would
// fail a large batch whose replica dies halfway through sending it.
class Retries {
 public:
  Retries(Seconds retry_for, Seconds timeout)
      : retry_for_(retry_for), deadline_(DeadlineAfter<WallClock>(timeout)) {}

  WallClock::time_point deadline() const { return deadline_; }  // Of all tries together.

  // The time of the next try, or none if `status` is the call's result.
  std::optional<WallClock::time_point> After(const grpc::Status& status) {
    // A connection that closes under a call can give any of these.
    const grpc::StatusCode code = status.error_code();
    if (code != grpc::UNAVAILABLE && code != grpc::CANCELLED && code != grpc::UNKNOWN) return {};
    const WallClock::time_point next = WallClock::now() + pause_;
    if (!give_up_) give_up_ = std::min(deadline_, DeadlineAfter<WallClock>(retry_for_));
    if (retry_for_ <= Seconds(0) || next >= *give_up_) return {};
    pause_ = std::clamp(2 * pause_, kShortestPause, kLongestPause);
    return next;
  }

 private:
  static constexpr std::chrono::milliseconds kShortestPause{5};
  static constexpr std::chrono::milliseconds kLongestPause{200};

  Seconds retry_for_;
  WallClock::time_point deadline_;
  std::optional<WallClock::time_point> give_up_;
  std::chrono::milliseconds pause_{0};  // The second try is at once, on another replica.
};

}  // namespace htn::client
