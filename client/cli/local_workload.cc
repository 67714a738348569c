// Planning in-process, from resolved problems to finished plans.
#include <cstddef>
#include <ctime>
#include <deque>
#include <utility>
#include <vector>

#include "client/cli/agent_store.h"
#include "client/cli/backend.h"
#include "client/cli/workload.h"
#include "client/domain_files.h"
#include "htn/planner.h"
#include "planner/model/lists.h"
#include "planner/model/spelling.h"

namespace htn::cli {
namespace {

class LocalWorkload : public Workload {
 public:
  LocalWorkload(const std::shared_ptr<const Domain>& domain, const client::SearchOptions& search)
      : program_(Compile(domain)),
        options_{.budget = BudgetOf(search),
                 .cache = search.no_cache ? nullptr : &cache_,
                 .cache_only_if_it_pays = true} {}

  void Add(Node, Problem problem) override {
    if (worlds_.empty() || worlds_.back().objects.counts != problem.world.objects.counts ||
        worlds_.back().facts != problem.world.facts) {
      worlds_.push_back(std::move(problem.world));
    }
    if (runs_.empty() || runs_.back().world != &worlds_.back() ||
        runs_.back().objective != problem.objective || runs_.back().goal != problem.goal) {
      runs_.push_back({&worlds_.back(), problem.objective, std::move(problem.goal)});
    }
    runs_.back().agents.push_back(store_.Add(problem));
  }

  absl::Status Pass(Tally* tally) override {
    for (const Run& run : runs_) {
      if (run.world != loaded_) {
        if (absl::Status status = planner_.Load(program_, *run.world); !status.ok()) return status;
        loaded_ = run.world;
      }
      options_.objective = run.objective;
      options_.goal = run.goal;
      for (const Agent& agent : run.agents) {
        const Result& result = planner_.Plan(agent, options_);
        if (tally != nullptr) tally->Add(result.outcome, CountCalls(domain(), result.steps));
      }
    }
    return absl::OkStatus();
  }

  client::Seconds Now() const override {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
  }

  const Domain& domain() const override { return DomainOf(*program_); }

 private:
  // Consecutive problems that differ only in their agents.
  struct Run {
    const World* world;
    Objective objective;
    std::vector<Word> goal;
    std::vector<Agent> agents;
  };

  std::shared_ptr<const Program> program_;
  PlanCache cache_{kCacheBytes};
  Options options_;
  AgentStore store_;
  std::deque<World> worlds_;
  std::vector<Run> runs_;
  Planner planner_;
  const World* loaded_ = nullptr;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Workload>> MakeLocalWorkload(const Arguments& arguments) {
  const auto domain = client::DomainOrErrors(client::LoadDomainFile(arguments.domain));
  if (!domain.ok()) return domain.status();
  return std::make_unique<LocalWorkload>(*domain, arguments.search);
}

}  // namespace htn::cli
