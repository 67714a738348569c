#include "server/server.h"

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "planner/cache/plan_cache.h"
#include "server/handlers/domain_handlers.h"
#include "server/handlers/plan_handlers.h"
#include "server/handlers/stream_handlers.h"
#include "server/metrics/metrics.h"
#include "server/scheduling/planner_pool.h"
#include "server/scheduling/thread_pool.h"
#include "server/transport/grpc_transport.h"

namespace htn::server {
namespace {

// Starts `listener` and gives the address that it bound. Left to themselves, the libraries would
// take a bare port to mean every interface, and a bare host to mean port 443.
template <typename Listener>
absl::Status Listen(Listener& listener, const char* flag, const std::string& address,
                    std::string& bound) {
  const std::size_t colon = address.rfind(':');
  std::uint32_t asked = 0;
  if (colon == std::string::npos || colon == 0 ||
      !absl::SimpleAtoi(address.substr(colon + 1), &asked) || asked > 65535) {
    return absl::InvalidArgumentError(
        absl::StrCat(flag, ": '", address, "' is not HOST:PORT, such as ", wire::kDefaultAddress));
  }
  const absl::StatusOr<int> port = listener.Listen(address);
  if (port.ok()) bound = absl::StrCat(address.substr(0, colon + 1), *port);
  return port.status();
}

}  // namespace

// Each part uses only those before it.
struct Server::Parts {
  explicit Parts(const ServerOptions& options)
      : registry(options.registry_limits),
        cache(options.cache_bytes > 0 ? std::make_unique<PlanCache>(options.cache_bytes) : nullptr),
        planners(2 * options.threads + 8),
        search_pool(options.threads, options.max_queue),
        registry_pool(1, options.max_queue),
        metrics([this] {
          return Metrics::Readings{.cache = cache ? cache->stats() : PlanCache::Stats{},
                                   .queue_depth = search_pool.waiting(),
                                   .domains = registry.size()};
        }),
        domains(registry, registry_pool),
        plans(registry, {search_pool, planners}, cache.get(), metrics, options.plan_limits),
        streams(registry, {search_pool, planners}, metrics, options.plan_limits),
        transport(domains, plans, streams, metrics) {}

  Registry registry;
  std::unique_ptr<PlanCache> cache;
  PlannerPool planners;
  ThreadPool search_pool;
  // Apart from the searches, so that a domain whose searches fill the queue can still be replaced.
  ThreadPool registry_pool;
  Metrics metrics;
  DomainHandlers domains;
  PlanHandlers plans;
  StreamHandlers streams;
  GrpcTransport transport;
};

Server::Server(const ServerOptions& options)
    : parts_(std::make_unique<Parts>(options)), shutdown_grace_(options.shutdown_grace) {}

absl::StatusOr<std::unique_ptr<Server>> Server::Start(const ServerOptions& options) {
  std::unique_ptr<Server> server(new Server(options));
  Parts& parts = *server->parts_;
  absl::Status status = Listen(parts.transport, "--listen", options.listen, server->grpc_address_);
  if (status.ok() && !options.metrics.empty()) {
    status = Listen(parts.metrics, "--metrics", options.metrics, server->metrics_address_);
  }
  if (!status.ok()) return status;
  return server;
}

Server::~Server() { Stop(); }

void Server::Stop() {
  parts_->transport.ReportUnhealthy();
  const Clock::time_point deadline = Clock::now() + shutdown_grace_;
  parts_->registry_pool.Shutdown(deadline);
  parts_->search_pool.Shutdown(deadline);
  parts_->transport.Close();
}

}  // namespace htn::server
