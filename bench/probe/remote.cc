#include <sys/prctl.h>

#include <atomic>
#include <optional>
#include <random>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "bench/check.h"
#include "bench/probe/probes.h"
#include "client/domain_files.h"
#include "htn/client.h"
#include "htn/stream.h"

namespace htn::bench {
namespace {

using client::Client;

Client Connect(const Settings& settings) {
  return Client(settings.Text("address")).WithTimeout(Seconds(120));
}

void Fill(client::Batch& batch, const Scene& scene, std::size_t count,
          std::span<const std::string> tokens = {}) {
  batch.Clear();
  for (std::size_t agent = 0; agent < count; ++agent) {
    client::AgentWriter writer = batch.AddResolved(AgentOf(scene[agent]));
    if (!tokens.empty()) writer.SetRunning({.token = tokens[agent]});
  }
}

// When each call is due, from the start: as in a Poisson process.
std::vector<Seconds> Arrivals(double rate, Seconds length) {
  std::mt19937 random(1);
  std::exponential_distribution<double> gap(rate);
  std::vector<Seconds> arrivals;
  for (Seconds at{0}; at < length; at += Seconds(gap(random))) arrivals.push_back(at);
  return arrivals;
}

// Makes one call, for one thread of `Load`.
using Caller = std::function<void(std::size_t number)>;

Caller MakeCaller(const Settings& settings, const Client& client, const Scene& scene) {
  const client::SearchOptions search{.no_cache = !settings.Has("cache")};
  if (!settings.Has("agents")) {
    return [&client, &scene, search](std::size_t number) {
      const Node& problem = scene.nodes[number % scene.nodes.size()];
      Check(client.Plan(scene.domain->name, problem, {.search = search}).status());
    };
  }
  client::Batch batch(Checked(client.GetDomain(scene.domain->name)), scene.nodes[0]);
  return [&client, &scene, search, batch, count = settings.Count("agents")](std::size_t) mutable {
    Fill(batch, scene, count);
    Check(client.PlanBatch(batch, search).status());
  };
}

}  // namespace

Figures ByPlan(const Settings& settings) {
  const Scene scene(settings);
  const Client client = Connect(settings);
  std::vector<client::PlanOptions> options(
      scene.nodes.size(), {.explain = settings.Has("explain"), .search = {.no_cache = true}});
  const auto ask = [&](std::size_t i) {
    return Checked(client.Plan(scene.domain->name, scene.nodes[i], options[i]));
  };
  for (std::size_t i = 0; settings.Has("running") && i < options.size(); ++i) {
    options[i].running = client::Running();
    options[i].running = client::Running{.token = ask(i).token};
  }
  return TimePlans(settings, [&](Tally* tally) {
    for (std::size_t i = 0; i < options.size(); ++i) {
      const client::PlanReply reply = ask(i);
      if (tally == nullptr) continue;
      tally->Add(
          {.outcome = reply.outcome, .proven_best = reply.proven_best, .message = reply.message},
          reply.steps.size());
    }
  });
}

Figures ByBatch(const Settings& settings) {
  const Scene scene(settings);
  const Client client = Connect(settings);
  const std::size_t count = settings.Count("agents");
  client::Batch batch(Checked(client.GetDomain(scene.domain->name)), scene.nodes[0],
                      {.running = settings.Has("running")});
  std::vector<std::string> tokens;
  const auto ask = [&] {
    Fill(batch, scene, count, tokens);
    return Checked(client.PlanBatch(batch, {.no_cache = true}));
  };
  if (settings.Has("running")) {
    const client::BatchPlans plans = ask();
    for (std::size_t agent = 0; agent < count; ++agent) tokens.emplace_back(plans.token(agent));
  }
  return TimePlans(settings, [&](Tally* tally) {
    const client::BatchPlans plans = ask();
    for (std::size_t agent = 0; tally != nullptr && agent < count; ++agent) {
      tally->Add(*scene.domain, plans.result(agent));
    }
  });
}

// The first tick brings the world. Each later one replaces every agent by a new one, or with
// `running` reports that its first step has begun or is waiting again.
Figures ByStream(const Settings& settings) {
  const Scene scene(settings);
  const Client client = Connect(settings);
  const std::size_t count = settings.Count("agents");
  const std::unique_ptr<client::TickStream> stream =
      client.OpenStream({.objective = scene.first().objective});
  const Tick empty{
      .changes = {{scene.domain->name, Checked(client.GetDomain(scene.domain->name)).version}}};
  Tick tick = empty;
  wire::TickReply reply;
  const auto exchange = [&] {
    Check(stream->Exchange(tick, reply));
    if (!reply.error.empty()) Check(absl::InvalidArgumentError(reply.error));
    if (reply.looked_at != count) Check(absl::InternalError("a tick passed some agents over"));
    tick = empty;
  };
  const auto add_all = [&] {
    for (AgentId agent = 0; std::cmp_less(agent, count); ++agent) {
      Changes& changes = tick.changes[0];
      changes.Add(agent);
      changes.SetTasks(agent, scene[agent].calls);
      changes.SetValues(agent, scene[agent].values);
      if (!scene[agent].facts.empty()) changes.SetFacts(agent, scene[agent].facts);
    }
    exchange();
  };
  tick.changes[0].objects = scene.first().world.objects;
  tick.changes[0].world = scene.first().world.facts;
  add_all();
  const wire::TickReply first = reply;

  if (!settings.Has("running")) {
    return TimePlans(settings, [&](Tally* tally) {
      tick.removed = first.agents;
      add_all();
      for (std::size_t i = 0; tally != nullptr && i < reply.agents.size(); ++i) {
        tally->Add(*scene.domain, reply.results[i]);
      }
    });
  }
  bool begun = false;
  return TimePlans(settings, [&](Tally* tally) {
    begun = !begun;
    const Progress progress{.next = begun ? Progress::Next::kUnderWay : Progress::Next::kWaiting};
    for (std::size_t i = 0; i < first.agents.size(); ++i) {
      tick.changes[0].SetProgress(first.agents[i], first.plans[i], progress);
    }
    exchange();
    if (!reply.agents.empty()) Check(absl::InternalError("a running plan was not kept"));
    if (tally != nullptr) tally->plans = static_cast<double>(count);
  });
}

Figures Load(const Settings& settings) {
  prctl(PR_SET_TIMERSLACK, 1);  // By default a sleep may end 50 µs late.
  const Scene scene(settings);
  const Client client = Connect(settings);
  const Seconds length(settings.Number("seconds"));
  const auto process = static_cast<pid_t>(settings.Count("pid"));
  const bool paced = settings.Has("rate");
  const std::vector<Seconds> arrivals =
      paced ? Arrivals(settings.Number("rate"), length) : std::vector<Seconds>();
  std::vector<Caller> callers(settings.Count("callers"));
  for (Caller& caller : callers) {
    caller = MakeCaller(settings, client, scene);
    caller(0);
  }

  std::vector<std::vector<double>> latencies(callers.size());
  std::atomic<std::size_t> next = 0;
  const double cpu_before = CpuSeconds(process);
  const Clock::time_point start = Clock::now();
  const auto call_on = [&](std::size_t thread) {
    for (std::size_t number = next++; !paced || number < arrivals.size(); number = next++) {
      const Seconds due = paced ? arrivals[number] : Seconds(Clock::now() - start);
      std::this_thread::sleep_until(start + due);
      callers[thread](number);
      latencies[thread].push_back((Seconds(Clock::now() - start) - due).count());
      if (!paced && due >= length) return;
    }
  };
  const double elapsed = Time([&] {
    std::vector<std::jthread> threads(callers.size());
    for (std::size_t i = 0; i < threads.size(); ++i) threads[i] = std::jthread(call_on, i);
  });
  const double cpu = CpuSeconds(process) - cpu_before;

  std::vector<double> all;
  for (const std::vector<double>& some : latencies) {
    all.insert(all.end(), some.begin(), some.end());
  }
  const auto calls = static_cast<double>(all.size());
  return {{"rate", calls / elapsed},
          {"p50", Quantile(all, 0.5)},
          {"p99", Quantile(all, 0.99)},
          {"cpu", cpu / calls}};
}

Figures Registration(const Settings& settings) {
  std::vector<SourceFile> files = Checked(client::ReadDomainFiles(settings.Text("domain")));
  const std::string text = files[0].text;
  const std::optional<Client> client =
      settings.Has("address") ? std::optional(Connect(settings)) : std::nullopt;
  const Trial trial = [&] {
    files[0].text = text + "# " + std::to_string(Clock::now().time_since_epoch().count()) + "\n";
    return Time([&] {
      if (client) return Check(client->RegisterDomain(files).status());
      Compile(Checked(client::DomainOrErrors(LoadDomain(files))));
    });
  };
  return {{"time", Race(settings, {trial})[0]}};
}

}  // namespace htn::bench
