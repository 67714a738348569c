// What the server counts, and the /metrics page that shows it. Safe to share between threads.
//
// Every series exists from the start and no label comes from a request, so callers cannot add any,
// and recording neither allocates nor looks a series up.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>

#include "absl/status/status.h"
#include "htn/planner.h"
#include "planner/live/views.h"
#include "server/access/calls.h"
#include "server/scheduling/memory_account.h"

namespace htn::server {

// Why a caller's credentials were refused.
enum class Refusal : std::uint8_t { kMissingToken, kWrongToken, kLacksRight };

class Metrics {
 public:
  // Figures that their owners keep anyway. They are read at each scrape.
  struct Readings {
    PlanCache::Stats cache;
    int queue_depth = 0;
    std::size_t domains = 0;
    std::size_t versions = 0;
    std::size_t broken_versions = 0;  // Stored, but this release cannot compile them.
    const MemoryAccount* memory = &MemoryAccount::Unlimited();
    bool store_up = true;                   // The last attempt to use the store worked.
    std::int64_t store_errors = 0;          // Attempts that failed, since the start.
    std::int64_t store_failed_changes = 0;  // Changes that the store did not take, likewise.
    double store_sync_age_seconds = 0;      // Since the domains were last known to match the store.
  };

  explicit Metrics(std::function<Readings()> read);
  ~Metrics();

  // In Prometheus's text format.
  std::string Page() const;

  void RecordRequest(Rpc rpc, absl::StatusCode code, std::chrono::duration<double> duration);
  void RecordRefusal(Refusal refusal);
  // Certificates or tokens were read again from their files, or could not be.
  void RecordCredentialReload(bool ok);
  // Any answer of the HTTP listener. One that a handler gave is recorded as a request too.
  void RecordHttpResponse(int status);
  void RecordPlan(Outcome outcome, std::int64_t search_steps);
  void RecordBatch(std::span<const Outcome> outcomes, std::int64_t search_steps);
  void RecordTick(const TickEffort& effort, std::chrono::duration<double> duration);
  void RecordRefusedTick();
  // Changes the numbers of open streams and of their agents.
  void AddStreams(int streams, std::int64_t agents);

 private:
  struct Series;
  std::unique_ptr<Series> series_;
};

}  // namespace htn::server
