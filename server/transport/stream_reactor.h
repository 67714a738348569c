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
#include "server/transport/grpc_status.h"

namespace htn::server {

class StreamReactor final
    : public grpc::ServerBidiReactor<v1::PlanStreamRequest, v1::PlanStreamReply>,
      private Call {
 public:
  // The open calls, so that a shutdown need not wait for their clients.
  class Set {
   public:
    void EndAll() {
      const std::lock_guard lock(mutex_);
      for (StreamReactor* reactor : reactors_) reactor->End();
    }

   private:
    friend class StreamReactor;

    std::mutex mutex_;
    std::unordered_set<StreamReactor*> reactors_;  // Guarded by `mutex_`.
  };

  // It deletes itself when the call is over. The arguments must last until then.
  StreamReactor(StreamHandlers& handlers, Metrics& metrics, grpc::CallbackServerContext& context,
                Set& set)
      : Call(metrics, Rpc::kPlanStream), context_(context), set_(set) {
    auto stream = handlers.Open(*this);
    if (!stream.ok()) {
      Call::Finish(stream.status());
      return;
    }
    stream_ = *std::move(stream);
    Read();
    const std::lock_guard lock(set_.mutex_);
    set_.reactors_.insert(this);
  }

 private:
  absl::Status Interruption() const override { return InterruptionOf(context_); }
  void Send(const absl::Status& status) override { ServerBidiReactor::Finish(ToGrpc(status)); }

  void Read() {
    const std::lock_guard lock(mutex_);
    if (ending_) return Call::Finish(ShuttingDown());
    reading_ = true;
    StartRead(&request_);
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
    stream_->Answer(request_, reply_, [this](const absl::Status& status) {
      if (!status.ok()) return Call::Finish(status);
      StartWrite(&reply_);
    });
  }

  void OnWriteDone(bool ok) override {
    if (!ok) return Call::Finish(absl::CancelledError("the reply could not be sent"));
    // Clearing them would keep the memory of the largest tick.
    v1::PlanStreamRequest().Swap(&request_);
    v1::PlanStreamReply().Swap(&reply_);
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

  grpc::CallbackServerContext& context_;
  Set& set_;
  std::unique_ptr<StreamHandlers::Stream> stream_;
  v1::PlanStreamRequest request_;
  v1::PlanStreamReply reply_;
  std::mutex mutex_;
  bool reading_ = false;  // Guarded by `mutex_`.
  bool ending_ = false;   // Guarded by `mutex_`.
};

}  // namespace htn::server
