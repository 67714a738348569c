// How a gRPC call stands, and how it ends.
#pragma once

#include <grpcpp/grpcpp.h>

#include <chrono>

#include "absl/status/status.h"
#include "server/handlers/error_text.h"

namespace htn::server {

// For `Caller::Interruption`.
inline absl::Status InterruptionOf(const grpc::CallbackServerContext& context) {
  if (std::chrono::system_clock::now() >= context.deadline()) {
    return absl::DeadlineExceededError("the deadline passed");
  }
  return context.IsCancelled() ? absl::CancelledError("the call was cancelled") : absl::OkStatus();
}

inline grpc::Status ToGrpc(const absl::Status& status) {
  return {static_cast<grpc::StatusCode>(status.code()),
          FitMessage({status.message().data(), status.message().size()})};
}

}  // namespace htn::server
