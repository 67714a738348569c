// Keeps one of gRPC's callback threads awake, for as long as this object lives.
//
// In gRPC 1.51, each of those threads sleeps for 100 ms whenever it has had no event for a second,
// and calls wait if all are asleep. A process has one set of them, for all its servers and
// channels. So this gives them an event several times a second: a call that fails at once, on a
// channel that leads nowhere. The thread that took the latest event is always awake.
#pragma once

#include <grpcpp/create_channel.h>
#include <grpcpp/generic/generic_stub.h>

#include <chrono>
#include <future>
#include <memory>

#include "wire/repeater.h"

namespace htn::wire {

// It must not be destroyed on a callback thread.
class CallbackPulse {
 private:
  void Beat() {
    grpc::ClientContext context;
    const grpc::ByteBuffer request(nullptr, 0);
    grpc::ByteBuffer reply;
    const auto done = std::make_shared<std::promise<void>>();
    stub_.UnaryCall(&context, "/pulse", {}, &request, &reply,
                    [done](const grpc::Status& /*failure*/) { done->set_value(); });
    done->get_future().wait();
  }

  // Without credentials, a channel neither resolves its target nor connects.
  grpc::GenericStub stub_{grpc::CreateChannel("", nullptr)};
  Repeater repeater_{std::chrono::milliseconds(300), [this] { Beat(); }};
};

}  // namespace htn::wire
