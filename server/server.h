// The whole service: what `htnd` runs, and what a test starts in its own process.
//
//   auto server = Server::Start({.listen = "127.0.0.1:0", .metrics = "127.0.0.1:0"});
//   if (server.ok()) Connect((*server)->grpc_address());
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <memory>
#include <string>
#include <thread>

#include "absl/status/statusor.h"
#include "server/handlers/plan_limits.h"
#include "server/registry/registry.h"
#include "wire/endpoint.h"

namespace htn::server {

struct ServerOptions {
  std::string listen = wire::kDefaultAddress;  // HOST:PORT. The port 0 takes any that is free.
  std::string metrics = "127.0.0.1:7421";      // Likewise. Empty serves none.
  // For searches that outlast their first slice.
  int threads = std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
  int max_queue = 256;                  // Such searches that may wait for a thread.
  std::int64_t cache_bytes = 64 << 20;  // 0 turns the plan cache off.
  PlanLimits plan_limits;
  Registry::Limits registry_limits;
  std::chrono::milliseconds shutdown_grace = std::chrono::seconds(5);
};

class Server {
 public:
  // Returns once both listeners are serving.
  static absl::StatusOr<std::unique_ptr<Server>> Start(const ServerOptions& options);

  // Stops first. Closing the metrics listener then takes up to two seconds.
  ~Server();

  // Reports itself unhealthy, gives the requests under way `shutdown_grace` to finish, answers
  // the rest UNAVAILABLE, and stops serving gRPC.
  void Stop();

  // HOST:PORT, with the port that was bound.
  const std::string& grpc_address() const { return grpc_address_; }
  const std::string& metrics_address() const { return metrics_address_; }

 private:
  struct Parts;

  explicit Server(const ServerOptions& options);

  std::unique_ptr<Parts> parts_;
  std::chrono::milliseconds shutdown_grace_;
  std::string grpc_address_;
  std::string metrics_address_;
};

}  // namespace htn::server
