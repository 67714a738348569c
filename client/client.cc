#include "client/client.h"

#include <grpcpp/channel.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>

#include <chrono>
#include <utility>

#include "client/deadline.h"
#include "client/exchanges.h"
#include "client/tick_stream.h"
#include "htn/v1/service.grpc.pb.h"
#include "wire/endpoint.h"
#include "wire/stream_codec.h"

namespace htn::client {
namespace {

using Clock = std::chrono::system_clock;
using Stub = v1::PlanService::Stub;
using AsyncStub = v1::PlanService::StubInterface::async_interface;

std::shared_ptr<grpc::Channel> OpenChannel(const std::string& address) {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(wire::kMaxMessageBytes);
  // By default gRPC waits from one second to two minutes before it tries a lost server again.
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 1000);
  return grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments);
}

absl::Status StatusOf(const grpc::Status& status) {
  return {static_cast<absl::StatusCode>(status.error_code()), status.error_message()};
}

template <typename Request, typename Reply, typename T>
absl::StatusOr<T> Finish(const Exchange<Request, Reply, T>& exchange, const grpc::Status& status,
                         Reply& reply) {
  if (status.ok()) return exchange.read(reply);
  return StatusOf(status);
}

// The context keeps the channel alive. gRPC's callback threads end with the last channel, so the
// context belongs to the caller's `Pending` and is never destroyed on one of them.
struct UnaryCall : Call {
  ~UnaryCall() override {
    if (finished.wait_for(Seconds(0)) != std::future_status::ready) context.TryCancel();
    finished.wait();
  }
  void Cancel() override { context.TryCancel(); }

  grpc::ClientContext context;
  std::future<void> finished;
};

// It has a queue of its own, because a blocking stream cannot put a deadline on one read.
class StreamCall : public TickStream {
 public:
  StreamCall(Stub& stub, v1::StreamOptions options, Seconds timeout)
      : options_(std::move(options)),
        timeout_(timeout),
        call_(stub.PrepareAsyncPlanStream(&context_, &queue_)) {}

  ~StreamCall() override {
    if (started_ && status_.ok()) {
      Cancel();
      End().IgnoreError();
    }
  }

  absl::Status Exchange(const Tick& tick, wire::TickReply& reply) override {
    if (!status_.ok()) return status_;
    deadline_ = DeadlineAfter<Clock>(timeout_);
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
  Clock::time_point deadline_;
  bool started_ = false;
  absl::Status status_;
};

}  // namespace

class Client::Connection {
 public:
  explicit Connection(const std::shared_ptr<grpc::Channel>& channel) : stub_(channel) {}

  Stub& stub() { return stub_; }

  template <typename Request, typename Reply, typename T>
  absl::StatusOr<T> Run(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&, Reply*),
                        const Exchange<Request, Reply, T>& exchange, Seconds timeout) {
    if (!exchange.status.ok()) return exchange.status;
    grpc::ClientContext context;
    context.set_deadline(DeadlineAfter<Clock>(timeout));
    Reply reply;
    const grpc::Status status = (stub_.*method)(&context, exchange.request, &reply);
    return Finish(exchange, status, reply);
  }

  template <typename Request, typename Reply, typename T>
  Pending<T> Start(void (AsyncStub::*method)(grpc::ClientContext*, const Request*, Reply*,
                                             std::function<void(grpc::Status)>),
                   Exchange<Request, Reply, T> exchange, Seconds timeout) {
    struct Flight {
      Exchange<Request, Reply, T> exchange;
      Reply reply;
      std::promise<absl::StatusOr<T>> result;
      std::promise<void> finished;
    };
    auto flight = std::make_shared<Flight>();
    flight->exchange = std::move(exchange);
    std::future<absl::StatusOr<T>> result = flight->result.get_future();
    if (!flight->exchange.status.ok()) {
      flight->result.set_value(flight->exchange.status);
      return {nullptr, std::move(result)};
    }
    auto call = std::make_unique<UnaryCall>();
    call->finished = flight->finished.get_future();
    call->context.set_deadline(DeadlineAfter<Clock>(timeout));
    (stub_.async()->*method)(
        &call->context, &flight->exchange.request, &flight->reply,
        [flight](const grpc::Status& status) {
          flight->finished.set_value();
          flight->result.set_value(Finish(flight->exchange, status, flight->reply));
        });
    return {std::move(call), std::move(result)};
  }

 private:
  Stub stub_;
};

Client::Client(const std::string& address) : Client(OpenChannel(address)) {}

Client::Client(const std::shared_ptr<grpc::Channel>& channel)
    : connection_(std::make_shared<Connection>(channel)) {}

Client Client::WithTimeout(Seconds timeout) const {
  Client copy = *this;
  copy.timeout_ = timeout;
  return copy;
}

absl::StatusOr<Registration> Client::RegisterDomain(std::span<const SourceFile> files) const {
  return connection_->Run(&Stub::RegisterDomain, PrepareRegister(files), timeout_);
}

absl::StatusOr<RemoteDomain> Client::GetDomain(const std::string& name,
                                               const std::string& version) const {
  return connection_->Run(&Stub::GetDomain, PrepareGet(name, version), timeout_);
}

absl::StatusOr<std::vector<DomainInfo>> Client::ListDomains() const {
  return connection_->Run(&Stub::ListDomains, PrepareList(), timeout_);
}

absl::StatusOr<DomainInfo> Client::RollBackDomain(const std::string& name,
                                                  const std::string& version) const {
  return connection_->Run(&Stub::RollBackDomain, PrepareRollBack(name, version), timeout_);
}

absl::Status Client::DeleteDomain(const std::string& name) const {
  return connection_->Run(&Stub::DeleteDomain, PrepareDelete(name), timeout_).status();
}

absl::StatusOr<PlanReply> Client::Plan(const std::string& domain, const Node& problem,
                                       const PlanOptions& options) const {
  return connection_->Run(&Stub::Plan, PreparePlan(domain, problem, options), timeout_);
}

absl::StatusOr<BatchPlans> Client::PlanBatch(const Batch& batch,
                                             const SearchOptions& options) const {
  return connection_->Run(&Stub::PlanBatch, PrepareBatch(batch, options), timeout_);
}

std::unique_ptr<TickStream> Client::OpenStream(const MatchOptions& options,
                                               const SearchOptions& search) const {
  return std::make_unique<StreamCall>(connection_->stub(), PrepareStream(options, search),
                                      timeout_);
}

Pending<Registration> Client::RegisterDomainAsync(std::span<const SourceFile> files) const {
  return connection_->Start(&AsyncStub::RegisterDomain, PrepareRegister(files), timeout_);
}

Pending<RemoteDomain> Client::GetDomainAsync(const std::string& name,
                                             const std::string& version) const {
  return connection_->Start(&AsyncStub::GetDomain, PrepareGet(name, version), timeout_);
}

Pending<std::vector<DomainInfo>> Client::ListDomainsAsync() const {
  return connection_->Start(&AsyncStub::ListDomains, PrepareList(), timeout_);
}

Pending<DomainInfo> Client::RollBackDomainAsync(const std::string& name,
                                                const std::string& version) const {
  return connection_->Start(&AsyncStub::RollBackDomain, PrepareRollBack(name, version), timeout_);
}

Pending<std::monostate> Client::DeleteDomainAsync(const std::string& name) const {
  return connection_->Start(&AsyncStub::DeleteDomain, PrepareDelete(name), timeout_);
}

Pending<PlanReply> Client::PlanAsync(const std::string& domain, const Node& problem,
                                     const PlanOptions& options) const {
  return connection_->Start(&AsyncStub::Plan, PreparePlan(domain, problem, options), timeout_);
}

Pending<BatchPlans> Client::PlanBatchAsync(const Batch& batch, const SearchOptions& options) const {
  return connection_->Start(&AsyncStub::PlanBatch, PrepareBatch(batch, options), timeout_);
}

}  // namespace htn::client
