// The whole service: what `htnd` runs, and what a test starts in its own process.
//
//   auto server = Server::Start({.listen = "127.0.0.1:0", .metrics = "", .http = ""});
//   if (server.ok()) Connect((*server)->grpc_address());
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "server/access/access_options.h"
#include "server/handlers/plan_limits.h"
#include "server/host/resources.h"
#include "server/registry/registry.h"
#include "server/scheduling/memory_account.h"
#include "wire/endpoint.h"

namespace htn::server {

struct ServerOptions {
  // Each is HOST:PORT or unix:PATH. The port 0 takes any that is free.
  std::string listen = wire::kDefaultAddress;
  std::string metrics = "127.0.0.1:7421";  // These two are not served if empty.
  std::string http = "127.0.0.1:7422";
  AccessOptions access;
  StoreOptions store;
  std::string watch;  // A folder of domains. Empty watches none.
  // For searches that outlast their first slice.
  int threads = UsableCores();
  int max_queue = 256;                  // Such searches that may wait for a thread.
  std::int64_t cache_bytes = 64 << 20;  // 0 turns the plan cache off.
  std::int64_t memory_limit = UsableMemory(kDefaultMemoryLimit);
  PlanLimits plan_limits;
  Registry::Limits registry_limits;
  std::size_t max_http_connections = 1000;
  std::chrono::milliseconds max_connection_age = std::chrono::minutes(5);  // Zero is for ever.
  std::chrono::milliseconds drain_delay{100};
  std::chrono::milliseconds shutdown_grace = std::chrono::seconds(5);
};

class Server {
 public:
  // Returns once the domains are loaded and every listener is serving. While it waits for the
  // store only the metrics listener is, and it gives CANCELLED as soon as `give_up` returns true.
  static absl::StatusOr<std::unique_ptr<Server>> Start(const ServerOptions& options,
                                                       const std::function<bool()>& give_up = {});

  ~Server();  // Stops first.

  // Reports itself not ready, and serves on for `drain_delay` while callers learn of that. Then it
  // gives the calls under way `shutdown_grace` to finish, and answers the rest UNAVAILABLE.
  void Stop();

  // With the ports that were bound. Empty for what is not served.
  const std::string& grpc_address() const { return grpc_address_; }
  const std::string& metrics_address() const { return metrics_address_; }
  const std::string& http_address() const { return http_address_; }

 private:
  struct Parts;

  Server();
  absl::Status Open(const ServerOptions& options, const std::function<bool()>& give_up);

  std::unique_ptr<Parts> parts_;
  std::string grpc_address_;
  std::string metrics_address_;
  std::string http_address_;
};

}  // namespace htn::server
