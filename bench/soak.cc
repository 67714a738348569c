// The client of soak.py: one round after another against a server on loopback, at a fixed pace.
//
//   bench-soak PORT ROUNDS SECONDS
//
// A round registers a version that never existed before, plans with it in every way, and opens a
// stream. Streams are dropped while idle or in the middle of a tick, or ended for their version.
// Now and then every domain is deleted.
#include <chrono>
#include <deque>
#include <future>
#include <iostream>
#include <memory>
#include <string>
#include <thread>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "absl/synchronization/mutex.h"
#include "htn/client.h"
#include "htn/stream.h"

namespace htn::client {
namespace {

constexpr char kDomain[] = R"(domain: $0
state: {count: int, goal: int = 5}
actions:
  step(int edition): {effect: count += 1}
tasks:
  walk:
    - {method: there, when: count >= goal}
    - {method: onward, do: "step($1), walk"}
)";

constexpr int kNames = 7;
constexpr int kRoundsPerDeletion = 101;
constexpr std::size_t kOpenStreams = 10;
constexpr int kAgents = 200;

void Check(const absl::Status& status) {
  if (status.ok()) return;
  std::cerr << "bench-soak: " << status << '\n';
  std::_Exit(1);
}

template <typename T>
T Checked(absl::StatusOr<T> result) {
  Check(result.status());
  return *std::move(result);
}

void PlanInEveryWay(const Client& client, const RemoteDomain& remote, int round) {
  const std::string& name = remote.domain->name;
  const Node problem = ProblemBuilder("walk").Set("goal", round % 50).Build();
  Checked(client.Plan(name, problem));
  Checked(client.Plan(name, problem, {.explain = true, .running = Running{}}));
  Batch batch(remote, problem, {.running = round % 2 == 0});
  for (int agent = 0; agent < kAgents; ++agent) batch.AddAgent();
  Checked(client.PlanBatch(batch));
  // Dropping this cancels a search that has begun to take memory.
  const auto dropped = client.PlanAsync(name, ProblemBuilder("walk").Set("goal", 5000).Build());
  std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

// Adds a crowd, whose plans have `steps` steps each.
Tick CrowdTick(const RemoteDomain& remote, Word first, Word steps) {
  Changes changes{remote.domain->name, remote.version};
  const Word walk = remote.domain->callee_count() - 1;
  for (Word agent = first; agent < first + kAgents; ++agent) {
    changes.Add(agent);
    changes.SetTasks(agent, {&walk, 1});
    changes.SetValues(agent, std::vector<Word>{0, steps});
  }
  return {.changes = {changes}};
}

struct OpenStream {
  RemoteDomain remote;
  std::unique_ptr<TickStream> stream;
};

void DropInMidTick(const OpenStream& open) {
  const auto cancel = std::async(std::launch::async, [&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
    open.stream->Cancel();
  });
  wire::TickReply reply;
  open.stream->Exchange(CrowdTick(open.remote, kAgents, 50), reply).IgnoreError();
}

void Run(const Client& client, int rounds, Seconds length) {
  std::deque<OpenStream> streams;
  const auto start = std::chrono::steady_clock::now();
  for (int round = 0; round < rounds; ++round) {
    std::this_thread::sleep_until(start + length * round / rounds);
    const std::string name = absl::StrCat("d", round / kRoundsPerDeletion, "-", round % kNames);
    const SourceFile file{"soak.htn.yaml", absl::Substitute(kDomain, name, round)};
    Checked(client.RegisterDomain({&file, 1}));
    const RemoteDomain remote = Checked(client.GetDomain(name));
    PlanInEveryWay(client, remote, round);

    streams.push_back({remote, client.OpenStream({.tokens = true})});
    wire::TickReply reply;
    Check(streams.back().stream->Exchange(CrowdTick(remote, 0, 5), reply));
    if (reply.agents.size() != kAgents) Check(absl::InternalError("a tick failed: " + reply.error));
    if (round % 3 == 0) {
      DropInMidTick(streams.back());
      streams.pop_back();
    } else if (streams.size() > kOpenStreams) {
      // Its version has been replaced, so a tick ends it from the server's side.
      const OpenStream& oldest = streams.front();
      if (round % 3 == 1)
        oldest.stream->Exchange(CrowdTick(oldest.remote, kAgents, 5), reply).IgnoreError();
      streams.pop_front();
    }
    if ((round + 1) % kRoundsPerDeletion == 0) {
      for (const DomainInfo& info : Checked(client.ListDomains()))
        Check(client.DeleteDomain(info.name));
    }
  }
}

}  // namespace
}  // namespace htn::client

int main(int argc, char** argv) {
  if (argc != 4) {
    std::cerr << "usage: bench-soak PORT ROUNDS SECONDS\n";
    return 2;
  }
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  htn::client::Run(htn::client::Client("127.0.0.1:" + std::to_string(std::stoi(argv[1]))),
                   std::stoi(argv[2]), htn::client::Seconds(std::stod(argv[3])));
}
