#include "tests/property/compare/shortcuts.h"

#include <algorithm>
#include <string>
#include <utility>

#include "planner/search/search.h"
#include "tests/property/compare/properties.h"
#include "tests/property/generate/yaml.h"
#include "tests/reference/search.h"

namespace htn::property {
namespace {

constexpr std::int64_t kSteps = 50'000;

class Checker {
 public:
  Checker(std::shared_ptr<const Domain> domain, std::uint64_t seed, Rig& rig)
      : domain_(*domain), program_(Compile(std::move(domain))), random_(seed), rig_(rig) {}

  std::string Check(const Problem& problem) {
    if (!search_.Load(program_, problem.world).ok()) return "";
    search_.SetThresholds({}, 0);
    Options options{.goal = problem.goal, .budget = {.steps = kSteps}};
    const Reply plain = Ask(problem, options);
    std::string broken = CheckCaches(problem, options, plain);
    if (!broken.empty() || plain.outcome == Outcome::kBudgetExhausted) return broken;

    search_.SetThresholds(
        {.period = random_.Between(1, 200), .max_waste = -(1 << 30), .visits_per_repeat = 1000}, 0);
    options.budget.steps = 100 * kSteps;
    options.explain = true;
    Reply remembering = Ask(problem, options);
    const std::string_view unexplained =
        CheckExplanation(domain_, problem.world.objects, search_.result());
    if (!unexplained.empty()) return std::string(unexplained);
    options.explain = false;
    broken = CheckCaches(problem, options, remembering);
    rig_.tally.counts["began again"] += remembering.search_steps != plain.search_steps ? 1 : 0;
    remembering.search_steps = plain.search_steps;
    return remembering == plain ? broken
                                : Differ("remembering failures", problem, plain, remembering);
  }

  // Has `best_utility` survey even the smallest search, and end its turns at random.
  std::string CheckSurvey(Problem problem) {
    problem.objective = Objective::kBestUtility;
    if (!program_->analysis().has_rewards) return "";
    const reference::Solution solution = reference::Solve(domain_, problem);
    if (solution.ending == reference::Ending::kGaveUp ||
        solution.ending == reference::Ending::kNeedsFacts ||
        !search_.Load(program_, problem.world).ok()) {
      return "";
    }
    Options options{.objective = problem.objective, .goal = problem.goal};
    search_.SetVisitsBeforeSurvey(Search::kNoLimit);
    const Reply plain = Ask(problem, options);
    search_.SetVisitsBeforeSurvey(random_.Between(1, random_.Percent(50) ? 3 : 30));
    options.explain = random_.Percent(30);
    options.decompose = random_.Percent(30);
    const Reply surveyed = Ask(problem, options);
    std::string_view broken = CheckAgainstReference(domain_, problem, solution, surveyed);
    if (broken.empty() && options.explain) {
      broken = CheckExplanation(domain_, problem.world.objects, search_.result());
    }
    rig_.tally.counts["surveyed"] +=
        !options.decompose && surveyed.search_steps != plain.search_steps;
    return broken.empty() ? "" : Differ(Cat({broken, ": a survey"}), problem, plain, surveyed);
  }

 private:
  Reply Ask(const Problem& problem, const Options& options) {
    search_.Start(AgentOf(problem), options);
    while (!search_.Advance(random_.Between(1, 2000))) {
    }
    return {domain_, search_.result()};
  }

  // Each memory budget makes another request, which can share only its subtasks.
  std::string CheckCaches(const Problem& problem, Options options, const Reply& plain) {
    for (int round = 0; round < 4; ++round) {
      options.cache = nullptr;
      options.budget.bytes = Budget().bytes + ++rig_.tally.counts["requests"];
      if (round == 3)
        options.budget.steps = random_.Between(1, static_cast<int>(plain.search_steps) + 1);
      const Reply alone = Ask(problem, options);
      options.cache = round == 1 ? &rig_.tiny_cache : &rig_.roomy_cache;
      const std::int64_t hits = options.cache->stats().subtask_hits;
      const Reply cached = Ask(problem, options);
      if (cached != alone) return Differ("caching subtasks", problem, alone, cached);
      const bool hit = options.cache->stats().subtask_hits > hits;
      rig_.tally.counts[round == 0 ? "hits on another's subtask" : "hits on a subtask"] +=
          hit ? 1 : 0;
    }
    return "";
  }

  std::string Differ(std::string_view what, const Problem& problem, const Reply& expected,
                     const Reply& reply) const {
    const Objects& objects = problem.world.objects;
    return Cat({what, " changes the answer\nexpected: ", Describe(domain_, objects, expected),
                "\nbut got: ", Describe(domain_, objects, reply)});
  }

  const Domain& domain_;
  const std::shared_ptr<const Program> program_;
  Random random_;
  Rig& rig_;
  Search search_;
};

}  // namespace

std::optional<Difference> CheckShortcuts(const Trial& trial, Rig& rig) {
  const LoadedDomain loaded = LoadTrial(trial);
  if (loaded.domain == nullptr) return std::nullopt;
  Checker checker(loaded.domain, trial.seed, rig);
  for (const Node& document : trial.problems) {
    const absl::StatusOr<Problem> problem = ReadProblem(*loaded.domain, document);
    if (!problem.ok()) continue;
    std::string broken = checker.Check(*problem);
    if (broken.empty()) broken = checker.CheckSurvey(*problem);
    if (!broken.empty())
      return Difference{broken.substr(0, broken.find('\n')), WriteYaml(document) + broken};
  }
  return std::nullopt;
}

}  // namespace htn::property
