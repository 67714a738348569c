// The way from a call's bytes to its handler, which gRPC and HTTP share: the caller's token is
// checked, the request is charged to the memory account, and only then is it parsed.
#pragma once

#include <google/protobuf/message.h>

#include <array>
#include <functional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "server/access/calls.h"
#include "server/access/credentials.h"
#include "server/handlers/call.h"
#include "server/handlers/request_memory.h"
#include "server/log/throttle.h"
#include "server/metrics/metrics.h"
#include "server/scheduling/one_slice.h"

namespace htn::server {

using google::protobuf::Descriptor;
using google::protobuf::Message;

inline constexpr const char* kServiceName = "htn.v1.PlanService";

// Fill it, and then share it between threads.
class Router {
 public:
  struct Route {
    const Message* request = nullptr;  // Prototypes. Null unless the call is a unary one.
    const Message* reply = nullptr;
    std::function<void(const Message&, Message&, CallPtr)> handle;
  };

  // Large requests are parsed on the executor for their right. The arguments must outlive this.
  Router(const Credentials& credentials, Metrics& metrics, MemoryAccount& memory,
         Executor& for_planning, Executor& for_managing)
      : credentials_(credentials),
        metrics_(metrics),
        memory_(memory),
        executors_{&for_planning, &for_managing} {}

  template <typename Handlers, typename Request, typename Reply>
  void Add(Rpc rpc, Handlers& handlers,
           void (Handlers::*handler)(const Request&, Reply&, CallPtr)) {
    routes_[static_cast<int>(rpc)] = {
        &Request::default_instance(), &Reply::default_instance(),
        [&handlers, handler](const Message& request, Message& reply, CallPtr call) {
          (handlers.*handler)(static_cast<const Request&>(request), static_cast<Reply&>(reply),
                              std::move(call));
        }};
  }

  const Route& route(Rpc rpc) const { return routes_[static_cast<int>(rpc)]; }
  const Credentials& credentials() const { return credentials_; }
  Metrics& metrics() const { return metrics_; }
  MemoryAccount& memory() const { return memory_; }

  // UNAUTHENTICATED or PERMISSION_DENIED, unless the value of the caller's Authorization header
  // gives the right to make the call. `peer` is only asked for the log.
  absl::Status Admit(Rpc rpc, std::string_view authorization,
                     absl::FunctionRef<std::string()> peer) const;

  // Parses `bytes` into `request`, sets `charge` to what that takes, and calls `done(status)`, now
  // or on another thread. `bytes` has `size()`, and `Open()` for a ZeroCopyInputStream. The other
  // arguments must last until then.
  template <typename Bytes, typename Done>
  void Parse(Rpc rpc, Bytes bytes, Message& request, MemoryCharge& charge, Done done) const {
    const Descriptor* const type = request.GetDescriptor();
    const auto weigh = [this, bytes, type, &charge]() -> absl::Status {
      auto stream = bytes.Open();
      auto charged = ChargeRequest(memory_, *type, bytes.size(), stream);
      if (!charged.ok()) return charged.status();
      charge = *std::move(charged);
      return absl::OkStatus();
    };
    const auto parse = [bytes, type, &request] {
      auto stream = bytes.Open();
      return request.ParseFromZeroCopyStream(&stream) ? absl::OkStatus() : Malformed(*type);
    };
    WeighAndParse(rpc, bytes.size(), charge, weigh, parse, std::move(done));
  }

  // For a request of `size` bytes in any format, calls `weigh()`, which sets `charge`, then
  // `parse()`, and then `done(status)`. It moves to an executor for whichever would be slow.
  template <typename Weigher, typename Parser, typename Done>
  void WeighAndParse(Rpc rpc, std::size_t size, const MemoryCharge& charge, Weigher weigh,
                     Parser parse, Done done) const {
    const bool weighed = !IsSlowToWeigh(size);
    if (weighed) {
      if (const absl::Status status = weigh(); !status.ok()) return done(status);
      if (!IsSlowToParse(charge)) return done(parse());
    }
    auto job =
        OneSliceJob([weighed, weigh, parse, done = std::move(done)](absl::Status status) mutable {
          if (status.ok() && !weighed) status = weigh();
          done(status.ok() ? parse() : status);
        });
    // A full queue ends no stream.
    Executor& executor = *executors_[static_cast<int>(InfoOf(rpc).right)];
    rpc == Rpc::kPlanStream ? executor.Fork(std::move(job)) : executor.Submit(std::move(job));
  }

  // Parses the request of an admitted unary call, and hands it to its handler.
  template <typename Bytes>
  void Dispatch(Rpc rpc, Bytes bytes, Message& request, Message& reply, MemoryCharge& charge,
                CallPtr call) const {
    Parse(
        rpc, bytes, request, charge,
        [this, rpc, &request, &reply, call = std::move(call)](const absl::Status& status) mutable {
          if (!status.ok()) return call->Finish(status);
          route(rpc).handle(request, reply, std::move(call));
        });
  }

 private:
  const Credentials& credentials_;
  Metrics& metrics_;
  MemoryAccount& memory_;
  const std::array<Executor*, 2> executors_;
  std::array<Route, kCalls.size()> routes_;
  mutable log::Throttle refusals_;
};

// Makes `charge` that of a reply of `size` bytes, which stays in memory until the caller has read
// it. RESOURCE_EXHAUSTED if it is too large to send or to hold.
absl::Status ChargeReply(Rpc rpc, std::size_t size, MemoryCharge& charge);

}  // namespace htn::server
