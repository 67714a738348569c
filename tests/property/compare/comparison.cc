#include "tests/property/compare/comparison.h"

#include <algorithm>
#include <deque>
#include <future>
#include <memory>
#include <utility>

#include "planner/model/spelling.h"
#include "planner/model/weight_draw.h"
#include "tests/property/compare/properties.h"
#include "tests/property/generate/yaml.h"
#include "tests/reference/evaluator.h"

namespace htn::property {
namespace {

using reference::Ending;

// Ample for any search that the reference finishes, yet quick to use up when one goes wrong.
constexpr std::int64_t kAmpleSteps = 2'000'000;
// For searches that the reference did not finish. The real planner must still agree with itself.
constexpr std::int64_t kRunawaySteps = 5'000;

// A problem, and what a new planner with no cache replies.
struct Case {
  const Node* document;
  Problem problem;
  Texts supplied;  // The sensed values added to the document's.
  Budget budget;
  std::optional<Reply> plain;

  Options options(PlanCache* cache = nullptr) const {
    return {.objective = problem.objective, .goal = problem.goal, .budget = budget, .cache = cache};
  }
};

// What the game would sense: a small value that depends on the entry alone.
reference::Value Sense(const Domain& domain, const Objects& objects,
                       const reference::Entry& entry) {
  std::uint64_t hash = 0;
  for (const Word word : entry) hash = Descend(hash, word);
  const Type type = domain.variables[entry[0]].type;
  if (type.kind == Kind::kBool) return {hash % 3 != 0};
  if (type.kind == Kind::kInt) return {static_cast<Word>(hash % 5)};
  if (type.is_float() || type.kind == Kind::kVec3) {
    return {FromFloat(static_cast<double>(hash % 5) / 4)};
  }
  const std::vector<Word> members = reference::MembersOf(domain, objects, type);
  return {members.empty() ? kNull : members[hash % members.size()]};
}

class Comparison {
 public:
  Comparison(std::shared_ptr<const Domain> domain, std::uint64_t seed, Rig& rig)
      : domain_(*domain), program_(Compile(std::move(domain))), random_(seed), rig_(rig) {}

  std::optional<Difference> Run(const std::vector<Node>& documents) && {
    for (const Node& document : documents) {
      absl::StatusOr<Problem> problem = ReadProblem(domain_, document);
      if (!problem.ok()) {
        return Difference{"the problem is refused",
                          Cat({WriteYaml(document), problem.status().ToString()})};
      }
      RunInRounds({&document, *std::move(problem)});
    }
    if (!difference_) RunInThreads();
    return std::move(difference_);
  }

 private:
  // Supplies what either planner needs, until both have their answers.
  void RunInRounds(Case next) {
    while (!difference_) {
      Case& asked = cases_.emplace_back(next);
      const reference::Solution solution = reference::Solve(domain_, asked.problem);
      // An optimising search may prune the missing fact that stopped the reference, and go on.
      const bool unbounded =
          solution.ending == Ending::kGaveUp ||
          (solution.ending == Ending::kNeedsFacts && asked.problem.objective != Objective::kFirst);
      asked.budget.steps = unbounded ? kRunawaySteps : kAmpleSteps;
      RunPlain(asked, solution);
      if (!asked.plain || difference_) return;
      RunVariants(asked, *asked.plain);
      RunWithLessBudget(asked, *asked.plain);
      Count(asked, *asked.plain, solution);
      if (solution.ending != Ending::kNeedsFacts || asked.supplied.size() > 40) return;
      if (asked.plain->missing.empty()) Supply(solution.missing, next);
      for (const reference::Entry& entry : asked.plain->missing) Supply(entry, next);
    }
  }

  void Supply(const reference::Entry& entry, Case& to) const {
    const Objects& objects = to.problem.world.objects;
    const Type type = domain_.variables[entry[0]].type;
    const reference::Value value = Sense(domain_, objects, entry);
    std::vector<Word>& facts = to.problem.facts;
    facts.insert(facts.end(), entry.begin(), entry.end());
    facts.insert(facts.end(), value.begin(), value.begin() + type.width());
    to.supplied.push_back(Cat({SpellEntry(domain_, objects, entry.data()), " = ",
                               SpellValue(domain_, objects, type, value.data())}));
  }

  Reply Ask(Planner& planner, const Case& asked, const Options& options) const {
    return {domain_, planner.Plan(AgentOf(asked.problem), options)};
  }

  void RunPlain(Case& asked, const reference::Solution& solution) {
    const Problem& problem = asked.problem;
    Planner planner;
    if (const absl::Status status = planner.Load(program_, problem.world); !status.ok()) {
      return Differ("the world is refused", asked, status.ToString());
    }
    const Reply& reply = asked.plain.emplace(Ask(planner, asked, asked.options()));
    if (solution.ending == Ending::kGaveUp) return;
    std::string_view broken = CheckAgainstReference(domain_, problem, solution, reply);
    if (broken.empty()) broken = CheckTasksLeft(domain_, problem, *asked.document, reply);
    if (broken.empty() && solution.ending == Ending::kFound) {
      broken = CheckWaits(domain_, problem, solution, reply, random_);
    }
    if (broken.empty()) return;
    Differ(broken, asked, "reference: " + Describe(domain_, problem.world.objects, solution));
  }

  // Loads the case's world unless it is loaded, so that agents follow one another as in a batch.
  void Load(Planner& planner, const Case& asked, const World*& loaded) const {
    const World& world = asked.problem.world;
    if (loaded != nullptr && loaded->facts == world.facts &&
        loaded->objects.counts == world.objects.counts &&
        loaded->objects.ids == world.objects.ids) {
      return;
    }
    planner.Load(program_, world).IgnoreError();  // A new planner has accepted it.
    loaded = &world;
  }

  void RunVariants(const Case& asked, const Reply& plain) {
    Planner& planner = rig_.planner;
    Load(planner, asked, loaded_);
    const Agent agent = AgentOf(asked.problem);
    if (random_.Percent(30)) {  // Leave a search half done.
      planner.Start(agent, asked.options());
      if (!planner.Advance(random_.Between(1, 30)) && random_.Percent(50)) planner.Stop();
    }
    Expect("a reused planner differs", asked, plain, Ask(planner, asked, asked.options()));

    Planner sliced;  // A new one, so that its memory grows between slices.
    sliced.Load(program_, asked.problem.world).IgnoreError();
    sliced.Start(agent, asked.options());
    const int slice = random_.Percent(50) ? 1 : random_.Between(2, 9);
    std::int64_t& slices = rig_.tally.counts["slices"];
    while (!sliced.Advance(slice)) ++slices;
    Expect("a sliced search differs", asked, plain, Reply(domain_, sliced.result()));

    for (PlanCache* cache : {&rig_.roomy_cache, &rig_.tiny_cache}) {
      for (int repeat = 0; repeat < 2; ++repeat) {
        Expect("a cached search differs", asked, plain, Ask(planner, asked, asked.options(cache)));
        if (repeat == 0 && planner.result().cached) ++rig_.tally.counts["hits on another's entry"];
      }
    }

    if (asked.budget.steps == kRunawaySteps) return;  // Explaining may take more steps.
    Options explaining = asked.options(&rig_.roomy_cache);
    explaining.explain = true;
    Reply explained = Ask(planner, asked, explaining);
    explained.search_steps = plain.search_steps;
    Expect("an explained search differs", asked, plain, explained);
    Differ(CheckExplanation(domain_, asked.problem.world.objects, planner.result()), asked, "");
  }

  void RunWithLessBudget(const Case& asked, const Reply& plain) {
    Options options = asked.options();
    std::string budget;
    if (random_.Percent(75)) {
      const int steps = static_cast<int>(plain.search_steps);
      const int least = random_.Percent(30) ? steps - 2 : 1;
      options.budget.steps = std::max(1, random_.Between(least, steps + 1));
      budget = Cat({" with a budget of ", std::to_string(options.budget.steps), " steps"});
    } else if (random_.Percent(30)) {
      options.budget.bytes = random_.Between(1, 4000);
      budget = Cat({" with a budget of ", std::to_string(options.budget.bytes), " bytes"});
    } else {
      options.budget.depth = random_.Between(1, 4);
      budget = Cat({" with a depth of ", std::to_string(options.budget.depth)});
    }
    const Reply limited = Ask(rig_.planner, asked, options);
    if (limited.outcome == Outcome::kBudgetExhausted || !limited.proven_best) {
      ++rig_.tally.counts["cut short by a smaller budget"];
    } else if (plain.outcome != Outcome::kBudgetExhausted && plain.proven_best) {
      Expect("a smaller budget changes the answer", asked, plain, limited, budget);
    }
    options.cache = &rig_.roomy_cache;
    Expect("the cache changes what a smaller budget gives", asked, limited,
           Ask(rig_.planner, asked, options), budget);
    Expect("a smaller budget spoils the cache", asked, plain,
           Ask(rig_.planner, asked, asked.options(&rig_.roomy_cache)), budget);
  }

  void RunInThreads() {
    PlanCache cache(random_.Percent(50) ? 16 << 10 : 1 << 20);
    const auto ask_all = [&](bool only_if_it_pays) {
      Planner planner;
      const World* loaded = nullptr;
      std::vector<Reply> replies;
      for (const Case& asked : cases_) {
        Load(planner, asked, loaded);
        Options options = asked.options(&cache);
        options.cache_only_if_it_pays = only_if_it_pays;
        replies.push_back(Ask(planner, asked, options));
      }
      return replies;
    };
    std::future<std::vector<Reply>> threads[] = {std::async(std::launch::async, ask_all, false),
                                                 std::async(std::launch::async, ask_all, false),
                                                 std::async(std::launch::async, ask_all, true)};
    for (auto& thread : threads) {
      const std::vector<Reply> replies = thread.get();
      for (std::size_t i = 0; i < replies.size(); ++i) {
        Expect("a search on another thread differs", cases_[i], *cases_[i].plain, replies[i]);
      }
    }
  }

  void Count(const Case& asked, const Reply& plain, const reference::Solution& solution) {
    auto& counts = rig_.tally.counts;
    if (solution.ending != Ending::kGaveUp) rig_.tally.coverage.Add(solution.coverage);
    if (solution.ending == Ending::kNeedsFacts) {
      ++counts["rounds of supplying facts"];
      return;
    }
    ++counts["problems"];
    if (solution.ending == Ending::kGaveUp) ++counts["skipped"];
    if (solution.ending == Ending::kNoPlan) ++counts["no plan"];
    if (solution.ending == Ending::kError) ++counts["error"];
    if (solution.ending != Ending::kFound) return;
    ++counts["found"];
    if (reference::SplitCalls(domain_, solution.steps).size() >= 3)
      ++counts["found, 3 steps or more"];
    if (!plain.waits.empty()) ++counts["found, for a team"];
    if (!plain.alongside.empty()) ++counts["found, with actions alongside"];
    if (!plain.holds.empty()) ++counts["found, with holds"];
    if (!plain.tasks_left.empty()) ++counts["found, with tasks left"];
    if (asked.problem.objective != Objective::kFirst) {
      ++counts["found, optimising"];
    } else if (solution.backtracked) {
      ++counts["found first, after undoing a step"];
    }
  }

  void Expect(std::string_view kind, const Case& asked, const Reply& expected, const Reply& reply,
              std::string_view circumstance = "") {
    if (reply == expected) return;
    const Objects& objects = asked.problem.world.objects;
    Differ(kind, asked,
           Cat({"expected", circumstance, ": ", Describe(domain_, objects, expected),
                "\nbut got: ", Describe(domain_, objects, reply)}));
  }

  // Does nothing if `kind` is empty.
  void Differ(std::string_view kind, const Case& asked, std::string_view evidence) {
    if (kind.empty() || difference_) return;
    std::string detail = WriteYaml(*asked.document);
    if (!asked.supplied.empty()) detail += Cat({"also sensed: ", Join(asked.supplied), "\n"});
    if (asked.plain) {
      detail +=
          Cat({"planner: ", Describe(domain_, asked.problem.world.objects, *asked.plain), "\n"});
    }
    difference_ = {std::string(kind), Cat({detail, evidence})};
  }

  const Domain& domain_;
  const std::shared_ptr<const Program> program_;
  Random random_;
  Rig& rig_;
  const World* loaded_ = nullptr;  // In the rig's planner.
  std::deque<Case> cases_;         // Planners point into them.
  std::optional<Difference> difference_;
};

}  // namespace

std::optional<Difference> Compare(const Trial& trial, Rig& rig) {
  LoadedDomain loaded = LoadTrial(trial);
  if (loaded.domain != nullptr) {
    return Comparison(std::move(loaded.domain), trial.seed, rig).Run(trial.problems);
  }
  std::erase_if(loaded.diagnostics, [](const Diagnostic& diagnostic) {
    return diagnostic.severity != Diagnostic::Severity::kError;
  });
  return Difference{"the domain is refused", FormatDiagnostics(loaded.diagnostics)};
}

}  // namespace htn::property
