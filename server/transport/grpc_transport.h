// Serves the handlers over gRPC, with the standard health and reflection services.
#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "server/handlers/domain_handlers.h"
#include "server/handlers/plan_handlers.h"
#include "server/handlers/stream_handlers.h"
#include "server/metrics/metrics.h"

namespace grpc {
class Server;
}  // namespace grpc

namespace htn::server {

class GrpcTransport {
 public:
  // The arguments must outlive this.
  GrpcTransport(DomainHandlers& domains, PlanHandlers& plans, StreamHandlers& streams,
                Metrics& metrics);
  ~GrpcTransport();

  // Starts serving at HOST:PORT. Returns the port, which matters if it was 0.
  absl::StatusOr<int> Listen(const std::string& address);

  // Health checks answer NOT_SERVING from now on.
  void ReportUnhealthy();
  // Ends the streams, gives replies a moment to leave, cancels whatever is still open, and waits
  // for its handlers.
  void Close();

 private:
  class Service;
  std::unique_ptr<Service> service_;
  std::unique_ptr<grpc::Server> server_;
};

}  // namespace htn::server
