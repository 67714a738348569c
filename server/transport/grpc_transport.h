// Serves the router's calls and `PlanStream` over gRPC, with the standard health and reflection
// services. Those two need no token: they tell only that the server is up, and its public contract.
#pragma once

#include <chrono>
#include <cstdint>
#include <future>
#include <memory>

#include "absl/status/statusor.h"
#include "server/access/address.h"
#include "server/handlers/stream_handlers.h"
#include "server/transport/grpc_acceptor.h"
#include "server/transport/router.h"

namespace grpc {
class Server;
class ServerCredentials;
}  // namespace grpc

namespace htn::wire {
class CallbackPulse;
}  // namespace htn::wire

namespace htn::server {

class GrpcTransport {
 public:
  struct Options {
    // Then its client is asked to make new calls on another connection. Zero is for ever.
    std::chrono::milliseconds max_connection_age{0};
    std::int64_t buffer_bytes = 0;  // For all the messages that are still arriving.
  };

  // The arguments must outlive this, and the router must be filled before `Listen`.
  GrpcTransport(const Router& router, StreamHandlers& streams);
  ~GrpcTransport();

  // Returns the address with the port that was bound.
  absl::StatusOr<Address> Listen(const Address& address, const Options& options);

  // The steps of a shutdown, in order.

  // Health checks answer NOT_SERVING from now on.
  void ReportUnhealthy();
  // Takes no more connections or calls, and ends each stream once its tick is answered.
  void Drain();
  bool idle() const;  // No unary call is under way.
  // Cancels whatever is still open at `deadline`, and waits for its handlers.
  void Close(Clock::time_point deadline);

 private:
  class Service;

  const Router& router_;
  StreamHandlers& streams_;
  std::unique_ptr<Service> service_;
  std::shared_ptr<grpc::ServerCredentials> credentials_;
  std::unique_ptr<grpc::Server> server_;
  std::unique_ptr<wire::CallbackPulse> pulse_;
  std::unique_ptr<GrpcAcceptor> acceptor_;
  std::future<void> drained_;
};

}  // namespace htn::server
