// One `PlanStream` call. It reads a tick, has it answered, writes the reply, and only then reads
// again. So a client that does not read is held up by flow control, and the server buffers nothing.
#pragma once

#include <grpcpp/grpcpp.h>

#include <memory>
#include <mutex>
#include <unordered_set>
#include <utility>

#include "server/handlers/call.h"
#include "server/handlers/stream_handlers.h"
#include "server/transport/grpc_call.h"

namespace htn::server {

class StreamReactor final : public grpc::ServerBidiReactor<grpc::ByteBuffer, grpc::ByteBuffer>,
                            private Call {
 public:
  // The open calls, so that a shutdown need not wait for their clients.
  class Set {
   public:
    // And any that opens later.
    void EndAll() {
      const std::lock_guard lock(mutex_);
      ended_ = true;
      for (StreamReactor* reactor : reactors_) reactor->End();
    }

   private:
    friend class StreamReactor;

    std::mutex mutex_;
    std::unordered_set<StreamReactor*> reactors_;  // Guarded by `mutex_`.
    bool ended_ = false;                           // Guarded by `mutex_`.
  };

  // It deletes itself when the call is over. The arguments must last until then.
  StreamReactor(StreamHandlers& handlers, const Router& router,
                grpc::CallbackServerContext& context, Set& set)
      : Call(router.metrics(), Rpc::kPlanStream), router_(router), context_(context), set_(set) {
    if (const absl::Status status = Open(handlers); !status.ok()) {
      Call::Finish(status);
      return;
    }
    Read();
  }

 private:
  absl::Status Interruption() const override { return InterruptionOf(context_); }
  void Send(const absl::Status& status) override { ServerBidiReactor::Finish(ToGrpc(status)); }

  absl::Status Open(StreamHandlers& handlers) {
    if (absl::Status status = Admit(router_, Rpc::kPlanStream, context_); !status.ok())
      return status;
    auto stream = handlers.Open(*this);
    if (!stream.ok()) return stream.status();
    stream_ = *std::move(stream);
    const std::lock_guard lock(set_.mutex_);
    if (set_.ended_) return ShuttingDown();
    set_.reactors_.insert(this);
    return absl::OkStatus();
  }

  void Read() {
    const std::lock_guard lock(mutex_);
    if (ending_) return Call::Finish(ShuttingDown());
    reading_ = true;
    StartRead(&bytes_);
  }

  // Now if it is waiting for a tick, and otherwise after the reply.
  void End() {
    const std::lock_guard lock(mutex_);
    ending_ = true;
    if (std::exchange(reading_, false)) Call::Finish(ShuttingDown());
  }

  void OnReadDone(bool ok) override {
    if (const std::lock_guard lock(mutex_); !std::exchange(reading_, false)) return;
    if (!ok) return Call::Finish(Interruption());
    // The token may have been withdrawn since the last tick.
    if (const absl::Status status = Admit(router_, Rpc::kPlanStream, context_); !status.ok()) {
      return Call::Finish(status);
    }
    router_.Parse(Rpc::kPlanStream, GrpcBytes{&bytes_}, request_, charge_,
                  [this](const absl::Status& status) { OnParsed(status); });
  }

  void OnParsed(const absl::Status& parsed) {
    bytes_.Clear();
    if (!parsed.ok()) return Call::Finish(parsed);
    stream_->Answer(request_, reply_, [this](const absl::Status& status) { OnAnswered(status); });
  }

  void OnAnswered(absl::Status status) {
    if (status.ok()) status = Serialize(Rpc::kPlanStream, reply_, charge_, bytes_);
    if (!status.ok()) return Call::Finish(status);
    // Clearing them would keep the memory of the largest tick.
    v1::PlanStreamRequest().Swap(&request_);
    v1::PlanStreamReply().Swap(&reply_);
    StartWrite(&bytes_);
  }

  void OnWriteDone(bool ok) override {
    if (!ok) return Call::Finish(absl::CancelledError("the reply could not be sent"));
    bytes_.Clear();
    charge_.Force(0);
    stream_->Tidy();
    Read();
  }

  void OnDone() override {
    {
      const std::lock_guard lock(set_.mutex_);
      set_.reactors_.erase(this);
    }
    delete this;
  }

  const Router& router_;
  grpc::CallbackServerContext& context_;
  Set& set_;
  std::unique_ptr<StreamHandlers::Stream> stream_;
  MemoryCharge charge_;
  grpc::ByteBuffer bytes_;  // The tick, and then its reply.
  v1::PlanStreamRequest request_;
  v1::PlanStreamReply reply_;
  std::mutex mutex_;
  bool reading_ = false;  // Guarded by `mutex_`.
  bool ending_ = false;   // Guarded by `mutex_`.
};

}  // namespace htn::server
