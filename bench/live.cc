// Times a tick of many live agents, a few of whom change, against batches that hold them all, and
// measures what the server keeps for each. It prints one JSON object, which run.py reads.
//
//   bench-live DOMAIN PROBLEMS.jsonl ADDRESS SERVER_PID
//
// Each problem is an agent, and all have the first one's tasks. On each tick one in twenty, picked
// at random, has one of its int variables replaced by a different value from another agent. Every
// way of asking sees the same changes, and is timed from writing its request to having its plans.
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <functional>
#include <iostream>
#include <numeric>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "absl/synchronization/mutex.h"
#include "bench/check.h"
#include "client/domain_files.h"
#include "htn/client.h"
#include "htn/stream.h"

namespace htn::client {
namespace {

using bench::Check;
using bench::Checked;

constexpr std::size_t kAgentsPerChange = 20;
constexpr int kRounds = 8;  // The ways take turns, so that a slow spell falls on them all.
constexpr int kTicksPerRound = 25;

struct Change {
  std::size_t agent = 0;
  int variable = 0;
  Word value = 0;
};
using Way = std::function<void(const std::vector<Change>&)>;  // Brings the plans up to date.

struct Crowd {
  std::vector<SourceFile> files;
  RemoteDomain remote;
  Node first;
  std::vector<Word> calls;
  std::vector<std::vector<Word>> values;  // By agent, and then by variable.
};

Crowd ReadCrowd(const Client& client, const std::string& domain, const std::string& problems) {
  Crowd crowd{.files = Checked(ReadDomainFiles(domain))};
  crowd.remote = Checked(client.GetDomain(Checked(client.RegisterDomain(crowd.files)).info.name));
  for (const Variable& variable : crowd.remote.domain->variables) {
    if (!variable.is_value() || variable.type.kind != Kind::kInt) {
      Check(absl::InvalidArgumentError("every variable must be an int of the agent's own"));
    }
  }
  std::ifstream lines(problems);
  for (std::string line; std::getline(lines, line);) {
    Node node = Checked(ParseDocument(problems, line));
    Problem problem = Checked(ReadProblem(*crowd.remote.domain, node));
    if (crowd.values.empty()) {
      crowd.first = std::move(node);
      crowd.calls = problem.calls;
    }
    crowd.values.push_back(std::move(problem.values));
  }
  if (crowd.values.size() < kAgentsPerChange) Check(absl::InvalidArgumentError("too few problems"));
  return crowd;
}

std::vector<std::vector<Change>> DrawTicks(std::vector<std::vector<Word>> values) {
  std::mt19937 random(1);
  std::vector<std::size_t> agents(values.size());
  std::iota(agents.begin(), agents.end(), 0);
  std::vector<std::vector<Change>> ticks(kRounds * kTicksPerRound);
  for (std::vector<Change>& changes : ticks) {
    std::ranges::shuffle(agents, random);
    for (const std::size_t agent : std::span(agents).first(agents.size() / kAgentsPerChange)) {
      Change change{agent};
      do {
        change.variable = static_cast<int>(random() % values[agent].size());
        change.value = values[random() % values.size()][change.variable];
      } while (change.value == values[agent][change.variable]);
      values[agent][change.variable] = change.value;
      changes.push_back(change);
    }
  }
  return ticks;
}

Way ByStream(const Client& client, const Crowd& crowd, std::size_t& new_plans) {
  const std::shared_ptr<TickStream> stream = client.OpenStream({.tokens = true});
  const Tick empty{.changes = {{crowd.remote.domain->name, crowd.remote.version}}};
  Tick tick = empty;
  for (std::size_t agent = 0; agent < crowd.values.size(); ++agent) {
    const auto id = static_cast<Word>(agent);
    tick.changes[0].Add(id);
    tick.changes[0].SetTasks(id, crowd.calls, true);
    tick.changes[0].SetValues(id, crowd.values[agent]);
  }
  wire::TickReply reply;
  Check(stream->Exchange(tick, reply));
  return [stream, tick = empty, reply, &new_plans](const std::vector<Change>& changes) mutable {
    tick.changes[0].facts.clear();
    for (const auto& [agent, variable, value] : changes) {
      tick.changes[0].SetFacts(static_cast<Word>(agent), std::array<Word, 2>{variable, value});
    }
    Check(stream->Exchange(tick, reply));
    if (!reply.error.empty()) Check(absl::InternalError(reply.error));
    new_plans += reply.agents.size();
  };
}

Way ByRunner(const Client& client, const Crowd& crowd) {
  const auto runner = std::make_shared<Runner>(RemotePlanner(client), crowd.files);
  std::vector<Field<std::int64_t>> fields;
  for (const Variable& variable : crowd.remote.domain->variables) {
    fields.push_back(runner->FindVariable<std::int64_t>(variable.name));
  }
  std::vector<AgentId> agents;
  for (const std::vector<Word>& values : crowd.values) {
    agents.push_back(
        runner->AddAgent(crowd.remote.domain->callee(crowd.calls[0]).name, {.repeat = true}));
    for (std::size_t i = 0; i < fields.size(); ++i)
      runner->Set(agents.back(), fields[i], values[i]);
  }
  Check(runner->Sync());
  return [runner, fields, agents](const std::vector<Change>& changes) {
    for (const auto& [agent, variable, value] : changes) {
      runner->Set(agents[agent], fields[variable], value);
    }
    Check(runner->Sync());
  };
}

Way ByBatch(const Client& client, const Crowd& crowd, bool running) {
  Way way = [&client, &crowd, running, values = crowd.values,
             tokens = std::vector<std::string>(crowd.values.size()),
             batch = Batch(crowd.remote, crowd.first, {.running = running})](
                const std::vector<Change>& changes) mutable {
    for (const auto& [agent, variable, value] : changes) values[agent][variable] = value;
    batch.Clear();
    for (std::size_t agent = 0; agent < values.size(); ++agent) {
      AgentWriter writer = batch.AddResolved({.values = values[agent], .calls = crowd.calls});
      if (running) writer.SetRunning({.token = tokens[agent], .repeat = true});
    }
    const BatchPlans plans = Checked(client.PlanBatch(batch));
    for (std::size_t agent = 0; running && agent < plans.size(); ++agent) {
      if (!plans.token(agent).empty()) tokens[agent] = plans.token(agent);
    }
  };
  way({});
  return way;
}

double ResidentBytes(const std::string& process) {
  double pages = 0;
  if (!(std::ifstream("/proc/" + process + "/statm") >> pages >> pages)) {
    Check(absl::NotFoundError("cannot read the memory of process " + process));
  }
  return pages * static_cast<double>(sysconf(_SC_PAGESIZE));
}

// Each way's median time for a tick, in microseconds.
std::vector<double> Time(std::vector<Way>& ways, std::span<const std::vector<Change>> ticks) {
  std::vector<std::vector<double>> times(ways.size());
  for (; !ticks.empty(); ticks = ticks.subspan(kTicksPerRound)) {
    for (std::size_t way = 0; way < ways.size(); ++way) {
      for (const std::vector<Change>& changes : ticks.first(kTicksPerRound)) {
        const auto start = std::chrono::steady_clock::now();
        ways[way](changes);
        times[way].push_back(Seconds(std::chrono::steady_clock::now() - start).count() * 1e6);
      }
    }
  }
  std::vector<double> medians;
  for (std::vector<double>& all : times) {
    std::ranges::sort(all);
    medians.push_back(all[all.size() / 2]);
  }
  return medians;
}

void Run(const std::string& domain, const std::string& problems, const Client& client,
         const std::string& server) {
  const Crowd crowd = ReadCrowd(client, domain, problems);
  const std::vector<std::vector<Change>> ticks = DrawTicks(crowd.values);

  // The server's growth from its first stream, after many ticks and before any batch.
  const double before = ResidentBytes(server);
  std::size_t new_plans = 0;
  const Way measured = ByStream(client, crowd, new_plans);
  for (const std::vector<Change>& changes : ticks) measured(changes);
  const double bytes = (ResidentBytes(server) - before) / static_cast<double>(crowd.values.size());
  const std::size_t plans_per_tick = new_plans / ticks.size();

  std::vector<Way> ways = {ByBatch(client, crowd, false), ByBatch(client, crowd, true),
                           ByStream(client, crowd, new_plans), ByRunner(client, crowd)};
  const std::vector<double> times = Time(ways, ticks);
  std::cout << "{\"agents\": " << crowd.values.size() << ", \"changed\": " << ticks[0].size()
            << ", \"new_plans\": " << plans_per_tick << ", \"bytes_per_agent\": " << bytes
            << ", \"batch_us\": " << times[0] << ", \"running_batch_us\": " << times[1]
            << ", \"stream_us\": " << times[2] << ", \"runner_us\": " << times[3] << "}\n";
}

}  // namespace
}  // namespace htn::client

int main(int argc, char** argv) {
  if (argc != 5) {
    std::cerr << "usage: bench-live DOMAIN PROBLEMS.jsonl ADDRESS SERVER_PID\n";
    return 2;
  }
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  htn::client::Run(argv[1], argv[2], htn::client::Client(argv[3]), argv[4]);
}
