// What unary calls and streams both ask of gRPC. Their messages travel as bytes, so that the router
// decides whether and where to parse them.
#pragma once

#include <grpcpp/grpcpp.h>
#include <grpcpp/support/proto_buffer_reader.h>

#include <chrono>

#include "absl/status/status.h"
#include "server/handlers/error_text.h"
#include "server/log/log.h"
#include "server/transport/router.h"

namespace htn::server {

// For `Caller::Interruption`.
inline absl::Status InterruptionOf(const grpc::CallbackServerContext& context) {
  if (std::chrono::system_clock::now() >= context.deadline()) {
    return absl::DeadlineExceededError("the deadline passed");
  }
  return context.IsCancelled() ? absl::CancelledError("the call was cancelled") : absl::OkStatus();
}

// For `Caller::deadline`.
inline Clock::time_point DeadlineOf(const grpc::CallbackServerContext& context) {
  const auto left = context.deadline() - std::chrono::system_clock::now();
  return left > std::chrono::years(1) ? Clock::time_point::max() : Clock::now() + left;
}

inline grpc::Status ToGrpc(const absl::Status& status) {
  return {static_cast<grpc::StatusCode>(status.code()),
          FitMessage({status.message().data(), status.message().size()})};
}

inline absl::Status Admit(const Router& router, Rpc rpc,
                          const grpc::CallbackServerContext& context) {
  if (router.credentials().tokens() == nullptr && !log::Enabled(log::Level::kDebug))
    return absl::OkStatus();
  const auto& headers = context.client_metadata();
  const auto found = headers.find("authorization");
  const grpc::string_ref value = found == headers.end() ? "" : found->second;
  return router.Admit(rpc, {value.data(), value.size()}, [&] { return context.peer(); });
}

// For `Router::Parse`.
struct GrpcBytes {
  std::size_t size() const { return buffer->Length(); }
  grpc::ProtoBufferReader Open() const { return grpc::ProtoBufferReader(buffer); }

  grpc::ByteBuffer* buffer;
};

inline absl::Status Serialize(Rpc rpc, const Message& reply, MemoryCharge& charge,
                              grpc::ByteBuffer& bytes) {
  const std::size_t size = reply.ByteSizeLong();
  if (absl::Status status = ChargeReply(rpc, size, charge); !status.ok()) return status;
  const grpc::Slice slice(size);
  if (reply.SerializeWithCachedSizesToArray(const_cast<std::uint8_t*>(slice.begin())) !=
      slice.end()) {
    return absl::InternalError("the reply changed while it was being written");
  }
  grpc::ByteBuffer(&slice, 1).Swap(&bytes);
  return absl::OkStatus();
}

}  // namespace htn::server
