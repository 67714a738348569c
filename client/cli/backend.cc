#include "client/cli/backend.h"

#include <chrono>
#include <limits>

#include "absl/strings/str_cat.h"
#include "client/cli/problem_files.h"
#include "htn/planner.h"

namespace htn::cli {
namespace {

using client::SearchOptions;
using client::Seconds;

class LocalBackend : public Backend {
 public:
  explicit LocalBackend(const std::shared_ptr<const Domain>& domain)
      : Backend(domain), program_(Compile(domain)) {}

 private:
  bool TakesFittedDomains() const override { return true; }

  absl::StatusOr<Answer> Search(const std::shared_ptr<const Domain>& fitted, const Node&,
                                const Problem& problem, const SearchOptions& search,
                                Extras extras) override {
    using Clock = std::chrono::steady_clock;
    constexpr std::int64_t kStepsBetweenLooksAtTheClock = 50'000;

    const Clock::time_point start = Clock::now();
    const bool is_own = fitted.get() == &domain();
    if (absl::Status status = planner_.Load(is_own ? program_ : Compile(fitted), problem.world);
        !status.ok())
      return status;
    const Options options{.objective = problem.objective,
                          .goal = problem.goal,
                          .budget = BudgetOf(search),
                          .explain = extras.explain,
                          .cache = search.no_cache || !is_own ? nullptr : &cache_,
                          .decompose = extras.decompose,
                          .plans = extras.plans};
    const Agent agent = AgentOf(problem);
    planner_.Start(agent, options);
    while (!planner_.Advance(kStepsBetweenLooksAtTheClock)) {
      if (search.time_limit > Seconds(0) && Clock::now() - start >= search.time_limit) {
        planner_.Stop();
        break;
      }
    }
    Result result = planner_.result();
    if (extras.decompose) result.steps = {};
    return MakeAnswer(*fitted, problem.world.objects, problem.objective, result);
  }

  std::shared_ptr<const Program> program_;
  PlanCache cache_{kCacheBytes};
  Planner planner_;
};

class RemoteBackend : public Backend {
 public:
  RemoteBackend(client::Client client, const client::RemoteDomain& remote)
      : Backend(remote.domain), client_(std::move(client)), version_(remote.version) {}

 private:
  bool TakesFittedDomains() const override { return false; }

  absl::StatusOr<Answer> Search(const std::shared_ptr<const Domain>&, const Node& node,
                                const Problem&, const SearchOptions& search,
                                Extras extras) override {
    return client_.WithTimeout(kSearchTimeout + search.time_limit)
        .Plan(domain().name, node,
              {.version = version_,
               .explain = extras.explain,
               .decompose = extras.decompose,
               .search = search,
               .plans = extras.plans});
  }

  client::Client client_;
  std::string version_;
};

}  // namespace

absl::StatusOr<Answer> Backend::Plan(const std::string& file, const Node& node,
                                     const SearchOptions& search, Extras extras) {
  std::shared_ptr<const Domain> fitted = domain_;
  absl::StatusOr<Problem> problem = ReadProblem(*fitted, node, file);
  if (!problem.ok() && TakesFittedDomains()) {
    fitted = FitDomain(domain_, node);
    if (fitted != domain_) problem = ReadProblem(*fitted, node, file);
  }
  if (!problem.ok()) return problem.status();
  absl::StatusOr<Answer> answer = Search(fitted, node, *problem, search, extras);
  if (!absl::IsInvalidArgument(answer.status())) return answer;
  return absl::InvalidArgumentError(
      absl::StrCat(file, ":", node.line, ":", node.column, ": error: ", answer.status().message()));
}

absl::StatusOr<std::unique_ptr<Backend>> OpenBackend(const std::string& domain,
                                                     const client::Endpoint& server) {
  if (server.address.empty()) {
    const auto loaded = ReadDomain(domain);
    if (!loaded.ok()) return loaded.status();
    return std::make_unique<LocalBackend>(*loaded);
  }
  client::Client client(server);
  const absl::StatusOr<client::RemoteDomain> remote = client.GetDomain(domain);
  if (!remote.ok()) return remote.status();
  return std::make_unique<RemoteBackend>(std::move(client), *remote);
}

Budget BudgetOf(const SearchOptions& search) {
  Budget budget;
  if (search.time_limit > Seconds(0)) budget.steps = std::numeric_limits<std::int64_t>::max() / 2;
  if (search.max_steps > 0) budget.steps = search.max_steps;
  if (search.max_depth > 0) budget.depth = search.max_depth;
  if (search.max_bytes > 0) budget.bytes = search.max_bytes;
  return budget;
}

}  // namespace htn::cli
