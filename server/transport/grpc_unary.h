// One unary gRPC call.
#pragma once

#include <google/protobuf/arena.h>
#include <grpcpp/grpcpp.h>
#include <grpcpp/support/message_allocator.h>

#include <array>
#include <atomic>
#include <memory>

#include "server/transport/grpc_call.h"

namespace htn::server {

// What a call holds from its arrival until its reply has left. The messages are in an arena, so a
// small call makes one allocation for them instead of one for each message and map entry.
class UnaryState final : public grpc::MessageHolder<grpc::ByteBuffer, grpc::ByteBuffer> {
 public:
  class Allocator final : public grpc::MessageAllocator<grpc::ByteBuffer, grpc::ByteBuffer> {
   public:
    UnaryState* AllocateMessages() override { return new UnaryState(open_); }
    bool idle() const { return open_ == 0; }

   private:
    std::atomic<int> open_ = 0;
  };

  static grpc::ServerUnaryReactor* Serve(const Router& router, Rpc rpc,
                                         grpc::CallbackServerContext& context) {
    auto& state = static_cast<UnaryState&>(*context.GetRpcAllocatorState());
    grpc::ServerUnaryReactor* const reactor = context.DefaultReactor();
    const Router::Route& route = router.route(rpc);
    Message& reply = *route.reply->New(&state.arena_);
    auto call = std::make_unique<GrpcCall>(router.metrics(), rpc, context, *reactor, state, reply);
    if (const absl::Status status = Admit(router, rpc, context); !status.ok()) {
      call->Finish(status);
    } else {
      router.Dispatch(rpc, GrpcBytes{&state.request_bytes_}, *route.request->New(&state.arena_),
                      reply, state.charge_, std::move(call));
    }
    return reactor;
  }

  void Release() override {
    std::atomic<int>& open = open_;
    delete this;
    --open;
  }

 private:
  // The default reactor finishes without a hop to another thread. It has no hook for cancellation,
  // so jobs ask between slices.
  class GrpcCall final : public Call {
   public:
    GrpcCall(Metrics& metrics, Rpc rpc, grpc::CallbackServerContext& context,
             grpc::ServerUnaryReactor& reactor, UnaryState& state, const Message& reply)
        : Call(metrics, rpc), context_(context), reactor_(reactor), state_(state), reply_(reply) {}

    absl::Status Interruption() const override { return InterruptionOf(context_); }
    Clock::time_point deadline() const override { return DeadlineOf(context_); }

   private:
    absl::Status Seal() override {
      return Serialize(rpc(), reply_, state_.charge_, state_.reply_bytes_);
    }

    // A caller that is slow to read holds no more than the reply's bytes.
    void Send(const absl::Status& status) override {
      state_.request_bytes_.Clear();
      state_.arena_.Reset();
      reactor_.Finish(ToGrpc(status));
    }

    grpc::CallbackServerContext& context_;
    grpc::ServerUnaryReactor& reactor_;
    UnaryState& state_;
    const Message& reply_;
  };

  explicit UnaryState(std::atomic<int>& open) : open_(open), arena_(block_.data(), block_.size()) {
    ++open_;
    set_request(&request_bytes_);
    set_response(&reply_bytes_);
  }

  std::atomic<int>& open_;
  MemoryCharge charge_;
  grpc::ByteBuffer request_bytes_;
  grpc::ByteBuffer reply_bytes_;
  alignas(8) std::array<char, 8192> block_;
  google::protobuf::Arena arena_;
};

}  // namespace htn::server
