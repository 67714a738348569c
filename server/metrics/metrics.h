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

#include "absl/status/statusor.h"
#include "planner/cache/plan_cache.h"
#include "planner/live/match.h"
#include "planner/search/request.h"

namespace htn::server {

enum class Rpc : std::uint8_t {
  kRegisterDomain,
  kCheckDomain,
  kGetDomain,
  kListDomains,
  kRollBackDomain,
  kDeleteDomain,
  kPlan,
  kPlanBatch,
  kPlanStream,
};

class Metrics {
 public:
  // Figures that their owners keep anyway. They are read at each scrape.
  struct Readings {
    PlanCache::Stats cache;
    int queue_depth = 0;
    std::size_t domains = 0;
  };

  explicit Metrics(std::function<Readings()> read);
  ~Metrics();

  // Serves /metrics at HOST:PORT until destroyed. Returns the port, which matters if it was 0.
  absl::StatusOr<int> Listen(const std::string& address);

  void RecordRequest(Rpc rpc, absl::StatusCode code, std::chrono::duration<double> duration);
  void RecordPlan(Outcome outcome, std::int64_t search_steps);
  void RecordBatch(std::span<const Outcome> outcomes, std::int64_t search_steps);
  void RecordTick(const Match::Effort& effort, std::chrono::duration<double> duration);
  void RecordRefusedTick();
  // Changes the numbers of open streams and of their agents.
  void AddStreams(int streams, std::int64_t agents);

 private:
  struct Series;
  std::unique_ptr<Series> series_;
};

}  // namespace htn::server
