// One request and its reply, blocking or not, over as many tries as it takes. Internal to the
// library.
#pragma once

#include <grpcpp/alarm.h>

#include <functional>
#include <future>
#include <list>
#include <memory>
#include <mutex>
#include <thread>
#include <type_traits>
#include <utility>

#include "client/connection.h"
#include "client/exchanges.h"
#include "htn/client.h"

namespace htn::client {

// A call whose reply was lost may have been carried out. Registering the same sources again leaves
// the same domain, but a rollback would go back twice, and a deletion would not find its domain.
template <typename Request>
inline constexpr bool kRepeatable =
    std::is_same_v<Request, v1::PlanRequest> || std::is_same_v<Request, v1::PlanBatchRequest> ||
    std::is_same_v<Request, v1::GetDomainRequest> ||
    std::is_same_v<Request, v1::ListDomainsRequest> ||
    std::is_same_v<Request, v1::RegisterDomainRequest>;

template <typename Request>
Retries RetriesFor(const Connection& connection, Seconds timeout) {
  return {kRepeatable<Request> ? connection.retry_for : Seconds(0), timeout};
}

template <typename Request, typename Reply, typename T>
absl::StatusOr<T> Finish(const Exchange<Request, Reply, T>& exchange, const grpc::Status& status,
                         Reply& reply) {
  if (status.ok()) return exchange.read(reply);
  return StatusOf(status);
}

// For a call that has one try. Reading first finds a connection that has just closed.
inline void AwaitLiveReplica(const Connection& connection, Seconds timeout) {
  if (!connection.keeper->has_connections()) return;
  connection.keeper->Read();
  connection.channel->WaitForConnected(
      DeadlineAfter<WallClock>(std::min(timeout / 2, connection.retry_for)));
}

template <typename Request, typename Reply, typename T>
absl::StatusOr<T> Run(const Connection& connection,
                      grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&, Reply*),
                      const Exchange<Request, Reply, T>& exchange, Seconds timeout) {
  if (!connection.status.ok()) return connection.status;
  if (!exchange.status.ok()) return exchange.status;
  Retries retries = RetriesFor<Request>(connection, timeout);
  if (!kRepeatable<Request>) AwaitLiveReplica(connection, timeout);
  while (true) {
    grpc::ClientContext context;
    context.set_deadline(retries.deadline());
    connection.Authorize(context);
    Reply reply;
    const grpc::Status status = (*connection.stub.*method)(&context, exchange.request, &reply);
    const auto next = retries.After(status);
    if (!next) return Finish(exchange, status, reply);
    std::this_thread::sleep_until(*next);
  }
}

using AsyncStub = v1::PlanService::StubInterface::async_interface;

template <typename Request, typename Reply>
using AsyncMethod = void (AsyncStub::*)(grpc::ClientContext*, const Request*, Reply*,
                                        std::function<void(grpc::Status)>);

// gRPC's callback threads end with the last channel. So whatever keeps the channel alive belongs
// to this, and so to the caller's `Pending`, and is never destroyed on one of those threads.
template <typename Request, typename Reply, typename T>
class UnaryCall final : public Call {
 public:
  struct Flight {
    Exchange<Request, Reply, T> exchange;
    Reply reply;
    std::promise<absl::StatusOr<T>> result;
    std::promise<void> finished;  // With the call. Reading the reply takes only this flight.
  };

  UnaryCall(std::shared_ptr<const Connection> connection, AsyncMethod<Request, Reply> method,
            std::shared_ptr<Flight> flight, Seconds timeout)
      : connection_(std::move(connection)),
        method_(method),
        flight_(std::move(flight)),
        finished_(flight_->finished.get_future()),
        retries_(RetriesFor<Request>(*connection_, timeout)) {
    Try();
  }

  ~UnaryCall() override {
    if (finished_.wait_for(Seconds(0)) != std::future_status::ready) UnaryCall::Cancel();
    finished_.wait();
  }

  void Cancel() override {
    std::unique_lock lock(mutex_);
    cancelled_ = true;
    if (!alarms_.empty()) alarms_.back().Cancel();
    grpc::ClientContext& context = contexts_.back();
    lock.unlock();
    context.TryCancel();
  }

 private:
  void Try() {
    std::unique_lock lock(mutex_);
    if (cancelled_) {
      lock.unlock();
      return End(grpc::Status::CANCELLED);
    }
    grpc::ClientContext& context = contexts_.emplace_back();
    context.set_deadline(retries_.deadline());
    connection_->Authorize(context);
    lock.unlock();
    (connection_->stub->async()->*method_)(&context, &flight_->exchange.request, &flight_->reply,
                                           [this](const grpc::Status& status) { OnTried(status); });
  }

  void OnTried(const grpc::Status& status) {
    const auto next = retries_.After(status);
    if (!next) return End(status);
    if (const std::lock_guard lock(mutex_); !cancelled_) {
      return alarms_.emplace_back().Set(*next, [this](bool /*expired*/) { Try(); });
    }
    End(grpc::Status::CANCELLED);
  }

  void End(const grpc::Status& status) {
    const std::shared_ptr<Flight> flight = std::move(flight_);
    flight->finished.set_value();
    flight->result.set_value(Finish(flight->exchange, status, flight->reply));
  }

  const std::shared_ptr<const Connection> connection_;
  const AsyncMethod<Request, Reply> method_;
  std::shared_ptr<Flight> flight_;
  std::future<void> finished_;
  Retries retries_;

  std::mutex mutex_;                         // Guards this group.
  std::list<grpc::ClientContext> contexts_;  // One for each try.
  std::list<grpc::Alarm> alarms_;
  bool cancelled_ = false;
};

template <typename Request, typename Reply, typename T>
Pending<T> Start(std::shared_ptr<const Connection> connection, AsyncMethod<Request, Reply> method,
                 Exchange<Request, Reply, T> exchange, Seconds timeout) {
  using Unary = UnaryCall<Request, Reply, T>;
  auto flight = std::make_shared<typename Unary::Flight>();
  std::future<absl::StatusOr<T>> result = flight->result.get_future();
  exchange.status.Update(connection->status);
  if (!exchange.status.ok()) {
    flight->result.set_value(exchange.status);
    return {nullptr, std::move(result)};
  }
  flight->exchange = std::move(exchange);
  connection->keeper->ExpectCallbacks();
  return {std::make_unique<Unary>(std::move(connection), method, std::move(flight), timeout),
          std::move(result)};
}

}  // namespace htn::client
