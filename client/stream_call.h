// One call of `PlanStream`. Internal to the library.
#pragma once

#include <memory>
#include <utility>

#include "client/connection.h"
#include "htn/stream.h"
#include "wire/stream_codec.h"

namespace htn::client {

// It has a queue of its own, because a blocking stream cannot put a deadline on one read.
class StreamCall : public TickStream {
 public:
  StreamCall(const Connection& connection, v1::StreamOptions options, Seconds timeout)
      : options_(std::move(options)), timeout_(timeout), status_(connection.status) {
    connection.Authorize(context_);
    call_ = connection.stub->PrepareAsyncPlanStream(&context_, &queue_);
  }

  ~StreamCall() override {
    if (started_ && status_.ok()) {
      Cancel();
      End().IgnoreError();
    }
  }

  absl::Status Exchange(const Tick& tick, wire::TickReply& reply) override {
    if (!status_.ok()) return status_;
    deadline_ = DeadlineAfter<WallClock>(timeout_);
    wire::EncodeTick(tick, request_);
    if (!std::exchange(started_, true)) {
      *request_.mutable_options() = options_;
      call_->StartCall(this);
      if (!Await()) return End();
    }
    call_->Write(request_, this);
    if (!Await()) return End();
    call_->Read(&reply_, this);
    if (!Await()) return End();
    return wire::DecodeTickReply(reply_, reply);
  }

  void Cancel() override { context_.TryCancel(); }

 private:
  // Whether the one operation under way succeeded in time.
  bool Await() {
    void* tag = nullptr;
    bool ok = false;
    if (queue_.AsyncNext(&tag, &ok, deadline_) == grpc::CompletionQueue::GOT_EVENT) return ok;
    status_ = absl::DeadlineExceededError("the server did not answer a tick in time");
    Cancel();
    queue_.Next(&tag, &ok);
    return false;
  }

  absl::Status End() {
    grpc::Status status;
    call_->Finish(&status, this);
    Await();
    status_.Update(StatusOf(status));
    status_.Update(absl::UnavailableError("the server ended the stream"));
    return status_;
  }

  const v1::StreamOptions options_;
  const Seconds timeout_;
  grpc::CompletionQueue queue_;
  grpc::ClientContext context_;
  std::unique_ptr<grpc::ClientAsyncReaderWriter<v1::PlanStreamRequest, v1::PlanStreamReply>> call_;
  v1::PlanStreamRequest request_;
  v1::PlanStreamReply reply_;
  WallClock::time_point deadline_;
  bool started_ = false;
  absl::Status status_;
};

}  // namespace htn::client
