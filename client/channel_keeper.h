// Looks after a channel between calls. Internal to the library. Safe to share between threads.
//
// gRPC 1.51 reads a connection only while a thread waits on it, and otherwise once in five seconds.
// The answer to a keepalive ping would then come too late, and end every stream that is paused.
#pragma once

#include <grpcpp/channel.h>

#include <chrono>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>

#include "wire/callback_pulse.h"
#include "wire/repeater.h"

namespace htn::client {

class ChannelKeeper {
 public:
  explicit ChannelKeeper(std::shared_ptr<grpc::Channel> channel) : channel_(std::move(channel)) {}

  // False for a channel within the process. gRPC aborts on a wait for its state.
  bool has_connections() const { return has_connections_; }

  // Takes in what the servers have sent unasked. It waits for a moment, and does not connect.
  void Read() const {
    if (!has_connections_) return;
    channel_->WaitForStateChange(channel_->GetState(/*try_to_connect=*/false),
                                 std::chrono::system_clock::now() + std::chrono::milliseconds(2));
  }

  // Call it before an asynchronous call. A program that makes none needs no callback threads.
  void ExpectCallbacks() {
    std::call_once(pulse_started_, [this] { pulse_.emplace(); });
  }

 private:
  const std::shared_ptr<grpc::Channel> channel_;
  const bool has_connections_ = channel_->GetState(false) != GRPC_CHANNEL_SHUTDOWN;
  std::once_flag pulse_started_;
  std::optional<wire::CallbackPulse> pulse_;
  // A thread that waited all the time would take the replies of blocking calls, and delay them.
  wire::Repeater reader_{std::chrono::milliseconds(250), [this] { Read(); }};
};

}  // namespace htn::client
