// One request under way, as a transport hands it to a handler.
//
// A handler takes the request, an empty reply and the call. It returns at once, and finishes the
// call then or later, on any thread. The transport keeps both messages alive until it does.
#pragma once

#include <memory>

#include "absl/status/status.h"
#include "htn/document.h"
#include "server/metrics/metrics.h"
#include "server/scheduling/scheduler.h"

namespace htn::server {

class Call : public Caller {
 public:
  Call(Metrics& metrics, Rpc rpc) : metrics_(metrics), rpc_(rpc) {}

  Rpc rpc() const { return rpc_; }
  Clock::time_point arrival() const { return arrival_; }

  // A request in JSON has its fields of type `Struct` here, as a map, and not in its message.
  virtual Node TakeStructs() { return {}; }

  // Sends the reply, or else `status`. Call it once, and then touch neither message nor this call.
  void Finish(const absl::Status& status) {
    const absl::Status result = status.ok() ? Seal() : status;
    metrics_.RecordRequest(rpc_, result.code(), Clock::now() - arrival_);
    Send(result);
  }

 private:
  // Makes the reply ready to be sent, or says why it cannot be.
  virtual absl::Status Seal() { return absl::OkStatus(); }
  virtual void Send(const absl::Status& status) = 0;

  Metrics& metrics_;
  const Rpc rpc_;
  const Clock::time_point arrival_ = Clock::now();
};

using CallPtr = std::unique_ptr<Call>;

}  // namespace htn::server
