#include "server/server.h"

#include <algorithm>
#include <atomic>
#include <optional>
#include <thread>

#include "htn/planner.h"
#include "server/access/credentials.h"
#include "server/debugger/assets.h"
#include "server/debugger/debug_handlers.h"
#include "server/handlers/domain_handlers.h"
#include "server/handlers/plan_handlers.h"
#include "server/handlers/stream_handlers.h"
#include "server/http/http_api.h"
#include "server/http/listener.h"
#include "server/http/monitor.h"
#include "server/metrics/metrics.h"
#include "server/scheduling/planner_pool.h"
#include "server/scheduling/thread_pool.h"
#include "server/transport/grpc_transport.h"
#include "server/transport/router.h"
#include "server/watch/watcher.h"

namespace htn::server {
namespace {

constexpr std::size_t kMaxMonitorConnections = 64;
constexpr std::chrono::milliseconds kPollInterval(5);
constexpr std::chrono::milliseconds kFlushTime(500);  // For the last replies to leave.

struct Addresses {
  std::optional<Address> grpc;
  std::optional<Address> metrics;
  std::optional<Address> http;
};

absl::StatusOr<Addresses> ReadAddresses(const ServerOptions& options) {
  Addresses addresses;
  absl::Status status;
  const auto read = [&](const char* flag, const std::string& text, std::optional<Address>& out) {
    const absl::StatusOr<Address> address = Address::Parse(flag, text);
    if (address.ok()) out = *address;
    status.Update(address.status());
  };
  read("--listen", options.listen, addresses.grpc);
  if (!options.metrics.empty()) read("--metrics", options.metrics, addresses.metrics);
  if (!options.http.empty()) read("--http", options.http, addresses.http);
  for (const std::optional<Address>& address : {addresses.grpc, addresses.http}) {
    if (status.ok() && address) status = CheckExposure(options.access, *address);
  }
  if (!status.ok()) return status;
  return addresses;
}

template <typename Listener>
absl::Status Listen(Listener& listener, const std::optional<Address>& address,
                    const typename Listener::Options& options, std::string& bound) {
  if (!address) return absl::OkStatus();
  const absl::StatusOr<Address> result = listener.Listen(*address, options);
  if (result.ok()) bound = result->ToString();
  return result.status();
}

// Versions that requests still pin count against the account too, so the kept ones get less than
// the half that one use may hold.
Registry::Limits WithinAccount(Registry::Limits limits, MemoryAccount& memory) {
  limits.bytes = std::min(limits.bytes, memory.capacity() / 3);
  limits.memory = &memory;
  return limits;
}

}  // namespace

// Each part uses only those before it.
struct Server::Parts {
  Parts(const ServerOptions& given, MemoryShares shares) : options(given), memory(shares.account) {
    router.Add(Rpc::kRegisterDomain, domains, &DomainHandlers::Register);
    router.Add(Rpc::kCheckDomain, domains, &DomainHandlers::Check);
    router.Add(Rpc::kGetDomain, domains, &DomainHandlers::Get);
    router.Add(Rpc::kListDomains, domains, &DomainHandlers::List);
    router.Add(Rpc::kRollBackDomain, domains, &DomainHandlers::RollBack);
    router.Add(Rpc::kDeleteDomain, domains, &DomainHandlers::Delete);
    router.Add(Rpc::kPlan, plans, &PlanHandlers::Plan);
    router.Add(Rpc::kPlanBatch, plans, &PlanHandlers::PlanBatch);
    router.Add(Rpc::kDescribeDomain, debugger, &DebugHandlers::DescribeDomain);
    router.Add(Rpc::kReadProblems, debugger, &DebugHandlers::ReadProblems);
    router.Add(Rpc::kTracePlan, debugger, &DebugHandlers::TracePlan);
    router.Add(Rpc::kListStreams, debugger, &DebugHandlers::ListStreams);
    router.Add(Rpc::kInspectAgent, debugger, &DebugHandlers::InspectAgent);
  }

  Metrics::Readings Read() const {
    const Registry::Stats stats = registry.stats();
    return {.cache = cache ? cache->stats() : PlanCache::Stats{},
            .queue_depth = search_pool.waiting(),
            .domains = stats.domains,
            .versions = stats.versions,
            .broken_versions = stats.broken_versions,
            .memory = &memory,
            .store_up = stats.store_up,
            .store_errors = stats.store_errors,
            .store_failed_changes = stats.failed_changes,
            .store_sync_age_seconds = stats.sync_age_seconds};
  }

  absl::Status LoadDomains(const std::function<bool()>& give_up) {
    if (absl::Status status = registry.Start(options.store); !status.ok()) return status;
    for (; !registry.loaded(); std::this_thread::sleep_for(kPollInterval)) {
      if (give_up && give_up()) return absl::CancelledError("stopped before the first load");
    }
    return options.watch.empty() ? absl::OkStatus() : watcher.Start(options.watch);
  }

  const ServerOptions options;
  std::atomic<bool> ready = false;
  MemoryAccount memory;
  Registry registry{WithinAccount(options.registry_limits, memory)};
  Watcher watcher{registry};
  std::unique_ptr<PlanCache> cache = options.cache_bytes > 0
                                         ? std::make_unique<PlanCache>(options.cache_bytes)
                                         : nullptr;
  PlannerPool planners{2 * static_cast<std::size_t>(options.threads) + 8, memory};
  ThreadPool search_pool{options.threads, options.max_queue};
  // Apart from the searches, so that a domain whose searches fill the queue can still be replaced.
  ThreadPool registry_pool{1, options.max_queue};
  Scheduler scheduler{search_pool, planners};
  Metrics metrics{[this] { return Read(); }};
  Credentials credentials;
  DomainHandlers domains{registry, registry_pool, &watcher};
  PlanHandlers plans{registry, scheduler, cache.get(), metrics, options.plan_limits};
  StreamHandlers streams{registry, scheduler, metrics, options.plan_limits};
  DebugHandlers debugger{registry, scheduler, plans, streams, options.plan_limits};
  Router router{credentials, metrics, memory, search_pool, registry_pool};
  HttpApi api{router, DebuggerAssets(), options.access.allowed_hosts};
  HttpListener monitor{[this](HttpRequest& request) {
    request.Respond(AnswerMonitor(request.head(), metrics, ready));
  }};
  HttpListener http{[this](HttpRequest& request) { api.Serve(request); }};
  GrpcTransport grpc{router, streams};
};

Server::Server() = default;

Server::~Server() { Stop(); }

absl::StatusOr<std::unique_ptr<Server>> Server::Start(const ServerOptions& options,
                                                      const std::function<bool()>& give_up) {
  std::unique_ptr<Server> server(new Server);
  if (absl::Status status = server->Open(options, give_up); !status.ok()) return status;
  return server;
}

absl::Status Server::Open(const ServerOptions& options, const std::function<bool()>& give_up) {
  const absl::StatusOr<Addresses> addresses = ReadAddresses(options);
  if (!addresses.ok()) return addresses.status();
  const auto shares = ShareMemory(options.memory_limit, options.cache_bytes);
  if (!shares.ok()) return shares.status();
  parts_ = std::make_unique<Parts>(options, *shares);
  Parts& parts = *parts_;

  absl::Status status = parts.credentials.Start(
      options.access, [&parts](bool ok) { parts.metrics.RecordCredentialReload(ok); });
  if (status.ok()) {
    status = Listen(parts.monitor, addresses->metrics, {kMaxMonitorConnections}, metrics_address_);
  }
  if (status.ok()) status = parts.LoadDomains(give_up);
  if (status.ok()) {
    status = Listen(parts.grpc, addresses->grpc, {options.max_connection_age, shares->transport},
                    grpc_address_);
  }
  if (status.ok()) {
    status = Listen(parts.http, addresses->http,
                    {options.max_http_connections, options.max_connection_age, &parts.credentials,
                     std::max(options.threads, 2)},
                    http_address_);
  }
  parts.ready = status.ok();
  return status;
}

void Server::Stop() {
  if (parts_ == nullptr) return;
  Parts& parts = *parts_;
  parts.grpc.ReportUnhealthy();
  if (parts.ready.exchange(false)) std::this_thread::sleep_for(parts.options.drain_delay);
  const Clock::time_point deadline = Clock::now() + parts.options.shutdown_grace;
  parts.grpc.Drain();
  parts.http.Drain();
  // The pools stay open meanwhile, so a call that has been taken is never turned away.
  while (!(parts.grpc.idle() && parts.http.idle()) && Clock::now() < deadline) {
    std::this_thread::sleep_for(kPollInterval);
  }
  parts.search_pool.Shutdown(deadline);
  parts.registry.Stop();
  parts.watcher.Stop();
  parts.registry_pool.Shutdown(deadline);

  const Clock::time_point flushed = Clock::now() + kFlushTime;
  parts.grpc.Close(flushed);
  parts.http.Close(flushed);
  parts.monitor.Close(flushed);
  parts_.reset();
}

}  // namespace htn::server
