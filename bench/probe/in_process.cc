#include <cstdint>
#include <future>
#include <string>
#include <utility>
#include <vector>

#include "bench/check.h"
#include "bench/probe/probes.h"
#include "htn/planner.h"
#include "planner/search/running_plan.h"
#include "server/scheduling/batch_job.h"
#include "server/scheduling/thread_pool.h"
#include "wire/batch.h"
#include "wire/endpoint.h"

namespace htn::bench {
namespace {

constexpr std::int64_t kCacheBytes = 64 << 20;  // As in htnd.

// A planner that has a scene's world.
struct Loaded {
  explicit Loaded(const Scene& scene)
      : program(Compile(scene.domain)),
        options{.objective = scene.first().objective, .goal = scene.first().goal} {
    Check(planner.Load(program, scene.first().world));
  }

  const Result& Plan(const Problem& problem) { return planner.Plan(AgentOf(problem), options); }

  std::shared_ptr<const Program> program;
  Options options;
  Planner planner;
};

// A batch as the server holds it once it has decoded the request.
class Packed {
 public:
  Packed(const std::vector<Problem>& problems, std::size_t count) : batch_{problems[0], count} {
    wire::Agents agents;
    for (std::size_t agent = 0; agent < count; ++agent) {
      agents.Add(AgentOf(problems[agent % problems.size()]));
    }
    batch_.values = Pack(agents.values, values_);
    batch_.facts = Pack(std::move(agents.facts), facts_);
    batch_.calls = Pack(std::move(agents.calls), calls_);
  }
  Packed(const Packed&) = delete;
  Packed& operator=(const Packed&) = delete;

  const wire::PackedBatch& batch() const { return batch_; }

 private:
  static wire::PackedWords Pack(Words words, std::string& bytes) {
    const int width = wire::Pack(words, bytes);
    return {bytes, width};
  }
  wire::PackedLists Pack(wire::WordLists lists, std::string& bytes) const {
    if (!lists.ends.empty()) lists.ends.resize(batch_.agent_count, lists.words.size());
    return {Pack(lists.words, bytes), std::move(lists.ends)};
  }

  std::string values_;
  std::string facts_;
  std::string calls_;
  wire::PackedBatch batch_;
};

// The server's scheduler, with no transport.
class Pool : server::Caller {
 public:
  Pool(std::shared_ptr<const Program> program, int threads)
      : program_(std::move(program)), planners_(threads + 1), threads_(threads, 1) {}

  struct Times {
    double wall = 0;
    double cpu = 0;  // Of all threads.
  };

  Times TimeForEachAgent(wire::PackedBatch batch, PlanCache* cache) {
    const auto count = static_cast<double>(batch.agent_count);
    const server::Order order{program_, {.cache = cache, .cache_only_if_it_pays = true}, this};
    std::promise<absl::Status> promise;
    std::future<absl::Status> end = promise.get_future();
    auto done = [promise = std::move(promise)](const auto& results) mutable {
      promise.set_value(results.status());
    };
    const double cpu_before = CpuSeconds(0);
    const double time = Time([&] {
      ScheduleBatch(scheduler_, order, std::move(batch), wire::kMaxMessageBytes, std::move(done));
      Check(end.get());
    });
    return {time / count, (CpuSeconds(0) - cpu_before) / count};
  }

 private:
  absl::Status Interruption() const override { return absl::OkStatus(); }

  std::shared_ptr<const Program> program_;
  server::PlannerPool planners_;
  server::ThreadPool threads_;
  const server::Scheduler scheduler_{threads_, planners_};
};

}  // namespace

Figures Embedded(const Settings& settings) {
  const Scene scene(settings);
  Loaded loaded(scene);
  loaded.options.explain = settings.Has("explain");
  loaded.options.running = settings.Has("running");
  std::vector<Agent> agents;
  std::vector<RunningPlan> plans(scene.problems.size());
  for (const Problem& problem : scene.problems) {
    RunningPlan& plan = plans[agents.size()];
    agents.push_back(AgentOf(problem));
    if (const RunningPlan* found = loaded.Plan(problem).running) {
      plan = *found;
      agents.back().running = &plan;
    }
  }
  Figures figures = TimePlans(settings, [&](Tally* tally) {
    for (const Agent& agent : agents) {
      const Result& result = loaded.planner.Plan(agent, loaded.options);
      if (tally != nullptr) tally->Add(*scene.domain, result);
    }
  });
  figures["bytes"] = static_cast<double>(loaded.planner.bytes());
  return figures;
}

Figures WarmCache(const Settings& settings) {
  const Scene scene(settings);
  const Scene warm(settings, "warm");
  const auto count = static_cast<double>(scene.problems.size());
  Loaded loaded(scene);
  const auto plan_all = [&](const Scene& all) {
    return Time([&] {
      for (const Problem& problem : all.problems) loaded.Plan(problem);
    });
  };
  Figures figures;
  const Trial cached = [&] {
    PlanCache cache(kCacheBytes);
    loaded.options.cache = &cache;
    Check(loaded.planner.Load(loaded.program, scene.first().world));
    plan_all(warm);
    const PlanCache::Stats before = cache.stats();
    const double time = plan_all(scene);
    const PlanCache::Stats after = cache.stats();
    figures["hits"] = static_cast<double>(after.hits - before.hits) / count;
    figures["subtask_hits"] = static_cast<double>(after.subtask_hits - before.subtask_hits) / count;
    loaded.options.cache = nullptr;
    return time;
  };
  const std::vector<double> times = Race(settings, {cached, [&] { return plan_all(scene); }});
  figures["time"] = times[0] / count;
  figures["uncached"] = times[1] / count;
  return figures;
}

Figures ColdCache(const Settings& settings) {
  const Scene scene(settings);
  Loaded loaded(scene);
  PlanCache seen(16 * kCacheBytes);
  loaded.options.cache = &seen;
  std::vector<Problem> distinct;
  for (const Problem& problem : scene.problems) {
    if (!loaded.Plan(problem).cached) distinct.push_back(problem);
  }
  const Packed packed(distinct, distinct.size());

  // A planner remembers whether the cache has paid, so each way has planners of its own.
  Pool with(loaded.program, 1);
  Pool without(loaded.program, 1);
  std::int64_t hits = 0;
  double batches = 0;
  const Trial cached = [&] {
    PlanCache cache(kCacheBytes);
    const double time = with.TimeForEachAgent(packed.batch(), &cache).cpu;
    hits += cache.stats().hits + cache.stats().subtask_hits;
    ++batches;
    return time;
  };
  const std::vector<double> times = Race(
      settings, {cached, [&] { return without.TimeForEachAgent(packed.batch(), nullptr).cpu; }});
  return {{"time", times[0]},
          {"uncached", times[1]},
          {"agents", static_cast<double>(distinct.size())},
          {"hits", static_cast<double>(hits) / batches}};
}

Figures Threads(const Settings& settings) {
  const Scene scene(settings);
  const Packed packed(scene.problems, settings.Count("agents"));
  const std::shared_ptr<const Program> program = Compile(scene.domain);
  Pool one(program, 1);
  Pool two(program, 2);
  const std::vector<double> times =
      Race(settings, {[&] { return one.TimeForEachAgent(packed.batch(), nullptr).wall; },
                      [&] { return two.TimeForEachAgent(packed.batch(), nullptr).wall; }});
  return {{"one", times[0]}, {"two", times[1]}};
}

}  // namespace htn::bench
