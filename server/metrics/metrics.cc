#include "server/metrics/metrics.h"

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "htn/answer.h"

namespace htn::server {
namespace {

using absl::StatusCode;

constexpr std::array kRefusalNames = {"missing_token", "wrong_token", "lacks_right"};
static_assert(kRefusalNames.size() == static_cast<int>(Refusal::kLacksRight) + 1);

constexpr std::array kHttpClasses = {"2xx", "3xx", "4xx", "5xx"};

constexpr std::size_t kOutcomeCount = static_cast<int>(Outcome::kKept) + 1;

// The last stands for any other.
constexpr std::array kCodes = {StatusCode::kOk,
                               StatusCode::kCancelled,
                               StatusCode::kInvalidArgument,
                               StatusCode::kDeadlineExceeded,
                               StatusCode::kNotFound,
                               StatusCode::kResourceExhausted,
                               StatusCode::kFailedPrecondition,
                               StatusCode::kAborted,
                               StatusCode::kUnauthenticated,
                               StatusCode::kPermissionDenied,
                               StatusCode::kUnavailable,
                               StatusCode::kInternal};

class ReadingsCollector final : public prometheus::Collectable {
 public:
  explicit ReadingsCollector(std::function<Metrics::Readings()> read) : read_(std::move(read)) {}

  std::vector<prometheus::MetricFamily> Collect() const override {
    const Metrics::Readings now = read_();
    return {
        Counter("htn_cache_hits_total", "Look-ups that the plan cache answered.", now.cache.hits),
        Counter("htn_cache_misses_total", "Look-ups that the plan cache could not answer.",
                now.cache.misses),
        Counter("htn_cache_subtask_hits_total", "Look-ups of a subtask that the cache answered.",
                now.cache.subtask_hits),
        Counter("htn_cache_subtask_misses_total", "Look-ups of a subtask that it could not answer.",
                now.cache.subtask_misses),
        Counter("htn_cache_evictions_total", "Entries dropped from the plan cache to make room.",
                now.cache.evictions),
        Gauge("htn_cache_entries", "Entries in the plan cache.", now.cache.entries),
        Gauge("htn_cache_bytes", "Memory that the plan cache holds.", now.cache.bytes),
        Gauge("htn_queue_depth", "Searches that wait for a thread.", now.queue_depth),
        Gauge("htn_domains", "Registered domains.", now.domains),
        Gauge("htn_domain_versions", "Kept versions of all domains.", now.versions),
        Gauge("htn_broken_versions", "Stored versions that do not compile.", now.broken_versions),
        Gauge("htn_store_up", "1 if the last attempt to use the store worked.", now.store_up),
        Counter("htn_store_errors_total", "Attempts to use the store that failed.",
                now.store_errors),
        Counter("htn_store_failed_changes_total", "Changes that could not be written to the store.",
                now.store_failed_changes),
        Gauge("htn_store_sync_age_seconds", "Time since the domains last matched the store.",
              now.store_sync_age_seconds),
        Gauge("htn_memory_capacity_bytes", "What the memory limit leaves for all uses together.",
              now.memory->capacity()),
        ByUse(Gauge("htn_memory_bytes", "Memory charged against the limit.", 0), *now.memory,
              &MemoryAccount::held),
        ByUse(Counter("htn_memory_refusals_total", "Work refused for want of memory.", 0),
              *now.memory, &MemoryAccount::refusals),
    };
  }

 private:
  static prometheus::MetricFamily Counter(const char* name, const char* help, double value) {
    return {name, help, prometheus::MetricType::Counter, {{.counter = {value}}}};
  }

  static prometheus::MetricFamily Gauge(const char* name, const char* help, double value) {
    return {name, help, prometheus::MetricType::Gauge, {{.gauge = {value}}}};
  }

  static prometheus::MetricFamily ByUse(prometheus::MetricFamily family,
                                        const MemoryAccount& memory,
                                        std::int64_t (MemoryAccount::*read)(MemoryUse) const) {
    family.metric.clear();
    for (std::size_t use = 0; use < kMemoryUseNames.size(); ++use) {
      const auto value = static_cast<double>((memory.*read)(static_cast<MemoryUse>(use)));
      family.metric.push_back(
          {.label = {{"use", kMemoryUseNames[use]}}, .counter = {value}, .gauge = {value}});
    }
    return family;
  }

  std::function<Metrics::Readings()> read_;
};

}  // namespace

struct Metrics::Series {
  std::shared_ptr<prometheus::Registry> registry = std::make_shared<prometheus::Registry>();
  std::shared_ptr<ReadingsCollector> readings;
  std::array<std::array<prometheus::Counter*, kCodes.size()>, kCalls.size()> requests{};
  std::array<prometheus::Histogram*, kCalls.size()> durations{};
  std::vector<prometheus::Counter*> refusals;
  std::vector<prometheus::Counter*> reloads;  // Failed, and then not.
  std::vector<prometheus::Counter*> http_responses;
  std::array<prometheus::Counter*, kOutcomeCount> plans{};
  prometheus::Counter* search_steps = nullptr;
  prometheus::Histogram* batch_agents = nullptr;
  prometheus::Gauge* streams = nullptr;
  prometheus::Gauge* stream_agents = nullptr;
  prometheus::Counter* ticks = nullptr;
  prometheus::Counter* refused_ticks = nullptr;
  prometheus::Counter* looked_at = nullptr;
  prometheus::Histogram* tick_durations = nullptr;

  void AddPlans(const std::array<std::size_t, kOutcomeCount>& counts, std::int64_t steps) const {
    for (std::size_t outcome = 0; outcome < counts.size(); ++outcome) {
      if (counts[outcome] > 0) plans[outcome]->Increment(static_cast<double>(counts[outcome]));
    }
    search_steps->Increment(static_cast<double>(steps));
  }

  prometheus::Gauge* Gauge(const char* name, const char* help) const {
    return &prometheus::BuildGauge().Name(name).Help(help).Register(*registry).Add({});
  }

  auto& Counters(const char* name, const char* help) const {
    return prometheus::BuildCounter().Name(name).Help(help).Register(*registry);
  }

  // One for each of the label's values.
  std::vector<prometheus::Counter*> Counters(const char* name, const char* help, const char* label,
                                             std::span<const char* const> values) const {
    auto& family = Counters(name, help);
    std::vector<prometheus::Counter*> counters;
    for (const char* value : values) counters.push_back(&family.Add({{label, value}}));
    return counters;
  }

  auto& Histograms(const char* name, const char* help) const {
    return prometheus::BuildHistogram().Name(name).Help(help).Register(*registry);
  }
};

Metrics::Metrics(std::function<Readings()> read) : series_(std::make_unique<Series>()) {
  using Buckets = prometheus::Histogram::BucketBoundaries;
  Series& series = *series_;
  series.readings = std::make_shared<ReadingsCollector>(std::move(read));

  auto& requests = series.Counters("htn_requests_total", "Finished requests.");
  auto& durations =
      series.Histograms("htn_request_duration_seconds", "Time from a parsed request to its reply.");
  const Buckets seconds = {1e-5, 2.5e-5, 1e-4, 2.5e-4, 1e-3, 2.5e-3, 0.01, 0.025, 0.1, 0.25, 1, 10};
  for (std::size_t rpc = 0; rpc < kCalls.size(); ++rpc) {
    series.durations[rpc] = &durations.Add({{"method", kCalls[rpc].name}}, seconds);
    for (std::size_t code = 0; code < kCodes.size(); ++code) {
      series.requests[rpc][code] = &requests.Add(
          {{"method", kCalls[rpc].name}, {"code", absl::StatusCodeToString(kCodes[code])}});
    }
  }

  series.refusals =
      series.Counters("htn_refused_credentials_total", "Calls refused for their credentials.",
                      "reason", kRefusalNames);
  series.reloads = series.Counters("htn_credential_reloads_total",
                                   "Changed certificate and token files read again.", "result",
                                   std::array{"failed", "ok"});
  series.http_responses = series.Counters("htn_http_responses_total",
                                          "Answers of the HTTP listener.", "class", kHttpClasses);

  auto& plans =
      series.Counters("htn_plans_total", "Agents answered, alone, in a batch or in a stream.");
  for (std::size_t outcome = 0; outcome < kOutcomeCount; ++outcome) {
    series.plans[outcome] =
        &plans.Add({{"outcome", std::string(OutcomeName(static_cast<Outcome>(outcome)))}});
  }
  series.search_steps =
      &series.Counters("htn_search_steps_total", "Search steps of the agents answered.").Add({});
  series.batch_agents = &series.Histograms("htn_batch_agents", "Agents in each batch answered.")
                             .Add({}, Buckets{1, 10, 100, 1e3, 1e4, 1e5, 1e6});

  series.streams = series.Gauge("htn_streams", "Open streams.");
  series.stream_agents = series.Gauge("htn_stream_agents", "Agents in the open streams.");
  auto& ticks = series.Counters("htn_stream_ticks_total", "Ticks that got a reply.");
  series.ticks = &ticks.Add({{"result", "answered"}});
  series.refused_ticks = &ticks.Add({{"result", "refused"}});
  series.looked_at =
      &series.Counters("htn_stream_looked_at_total", "Agents that ticks looked at.").Add({});
  series.tick_durations =
      &series
           .Histograms("htn_stream_tick_duration_seconds", "Time from a parsed tick to its answer.")
           .Add({}, seconds);
}

Metrics::~Metrics() = default;

std::string Metrics::Page() const {
  const prometheus::TextSerializer text;
  return text.Serialize(series_->registry->Collect()) +
         text.Serialize(series_->readings->Collect());
}

void Metrics::RecordRequest(Rpc rpc, StatusCode code, std::chrono::duration<double> duration) {
  const auto position = std::find(kCodes.begin(), kCodes.end() - 1, code) - kCodes.begin();
  series_->requests[static_cast<int>(rpc)][position]->Increment();
  series_->durations[static_cast<int>(rpc)]->Observe(duration.count());
}

void Metrics::RecordRefusal(Refusal refusal) {
  series_->refusals[static_cast<int>(refusal)]->Increment();
}

void Metrics::RecordCredentialReload(bool ok) { series_->reloads[ok ? 1 : 0]->Increment(); }

void Metrics::RecordHttpResponse(int status) {
  series_->http_responses[std::clamp(status / 100, 2, 5) - 2]->Increment();
}

void Metrics::RecordPlan(Outcome outcome, std::int64_t search_steps) {
  series_->plans[static_cast<int>(outcome)]->Increment();
  series_->search_steps->Increment(static_cast<double>(search_steps));
}

void Metrics::RecordBatch(std::span<const Outcome> outcomes, std::int64_t search_steps) {
  std::array<std::size_t, kOutcomeCount> counts{};
  std::size_t found = 0;  // Apart, since counting in memory waits for the count before.
  for (const Outcome outcome : outcomes) {
    outcome == Outcome::kFound ? ++found : ++counts[static_cast<int>(outcome)];
  }
  counts[static_cast<int>(Outcome::kFound)] = found;
  series_->AddPlans(counts, search_steps);
  series_->batch_agents->Observe(static_cast<double>(outcomes.size()));
}

void Metrics::RecordTick(const TickEffort& effort, std::chrono::duration<double> duration) {
  series_->AddPlans(effort.outcomes, effort.search_steps);
  series_->ticks->Increment();
  series_->looked_at->Increment(static_cast<double>(effort.looked_at));
  series_->tick_durations->Observe(duration.count());
}

void Metrics::RecordRefusedTick() { series_->refused_ticks->Increment(); }

void Metrics::AddStreams(int streams, std::int64_t agents) {
  series_->streams->Increment(streams);
  series_->stream_agents->Increment(static_cast<double>(agents));
}

}  // namespace htn::server
