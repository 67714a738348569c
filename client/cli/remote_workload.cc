// Round trips to a server: writing each request, the call, and reading its plans.
#include <chrono>
#include <cstddef>
#include <map>
#include <tuple>
#include <utility>
#include <vector>

#include "client/cli/agent_store.h"
#include "client/cli/backend.h"
#include "client/cli/workload.h"
#include "client/script_text.h"

namespace htn::cli {
namespace {

class RemoteWorkload : public Workload {
 public:
  RemoteWorkload(client::Client client, client::RemoteDomain remote, const Arguments& arguments)
      : client_(std::move(client)), remote_(std::move(remote)), arguments_(arguments) {}

  client::Seconds Now() const override {
    return std::chrono::steady_clock::now().time_since_epoch();
  }
  const Domain& domain() const override { return *remote_.domain; }

 protected:
  client::Client client_;
  client::RemoteDomain remote_;
  const Arguments& arguments_;
};

// A call of `Plan` for each problem.
class SingleWorkload : public RemoteWorkload {
 public:
  using RemoteWorkload::RemoteWorkload;

  void Add(Node node, Problem) override { problems_.push_back(std::move(node)); }

  absl::Status Pass(Tally* tally) override {
    const client::PlanOptions options{.version = remote_.version, .search = arguments_.search};
    for (const Node& problem : problems_) {
      const auto reply = client_.Plan(domain().name, problem, options);
      if (!reply.ok()) return reply.status();
      if (tally != nullptr) tally->Add(reply->outcome, std::ssize(reply->steps));
    }
    return absl::OkStatus();
  }

 private:
  std::vector<Node> problems_;
};

// Calls of `PlanBatch`, each filled by cycling through problems that may share one.
class BatchWorkload : public RemoteWorkload {
 public:
  using RemoteWorkload::RemoteWorkload;

  void Add(Node node, Problem problem) override {
    const Agent agent = store_.Add(problem);
    World& world = problem.world;
    // A script names its objects, where calls number them.
    if (problem.script == nullptr) world.objects.ids.clear();
    Shared shared{std::move(world.objects.counts),   std::move(world.facts),
                  std::move(problem.goal),           problem.objective,
                  client::ScriptText(node, problem), std::move(world.objects.ids)};
    auto group = groups_.find(shared);
    if (group == groups_.end()) {
      group = groups_.emplace(std::move(shared), Group{client::Batch(remote_, node)}).first;
    }
    group->second.agents.push_back(agent);
  }

  absl::Status Pass(Tally* tally) override {
    for (auto& [shared, group] : groups_) {
      for (std::size_t first = 0; first < group.agents.size(); first += arguments_.batch) {
        Fill(group, first);
        const auto plans = client_.PlanBatch(group.batch, arguments_.search);
        if (!plans.ok()) return plans.status();
        if (tally != nullptr) Count(*plans, *tally);
      }
    }
    return absl::OkStatus();
  }

 private:
  // The object counts, world facts, goal and objective; and any script's text and the objects' ids.
  using Shared = std::tuple<std::vector<Word>, std::vector<Word>, std::vector<Word>, Objective,
                            std::string, std::vector<std::string>>;
  struct Group {
    client::Batch batch;
    std::vector<Agent> agents;
  };

  void Fill(Group& group, std::size_t next) const {
    group.batch.Clear();
    while (group.batch.size() < arguments_.batch) {
      group.batch.AddResolved(group.agents[next]);
      if (++next == group.agents.size()) next = 0;
    }
  }

  static void Count(const client::BatchPlans& plans, Tally& tally) {
    for (std::size_t agent = 0; agent < plans.size(); ++agent) {
      int steps = 0;
      for ([[maybe_unused]] const client::StepView step : plans.steps(agent)) ++steps;
      tally.Add(plans.outcome(agent), steps);
    }
  }

  AgentStore store_;
  std::map<Shared, Group> groups_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Workload>> MakeRemoteWorkload(const Arguments& arguments) {
  const client::Client client(arguments.server);
  const absl::StatusOr<client::RemoteDomain> remote = client.GetDomain(arguments.domain);
  if (!remote.ok()) return remote.status();
  const client::Client patient = client.WithTimeout(kSearchTimeout);
  if (arguments.batch == 0) return std::make_unique<SingleWorkload>(patient, *remote, arguments);
  return std::make_unique<BatchWorkload>(patient, *remote, arguments);
}

}  // namespace htn::cli
