// HDDL's partial orders. HTN_DOMAINS sets how many random problems are tried.
#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "tests/planner/any/network.h"

namespace htn::any {
namespace {

using absl::StrCat;
using testing::HasSubstr;

TEST(RandomNetworks, EveryClaimOnPartialOrdersAgreesWithExhaustiveSearches) {
  const int count = ProblemCount(250);
  std::map<std::string, int> tally;
  for (int seed = 1; seed <= count; ++seed) {
    const Texts texts = RandomNetwork(seed, {.costs = true, .partial_orders = true});
    SCOPED_TRACE(StrCat("seed ", seed, "\n", texts.domain, "\n", texts.problem));
    const Network network(texts);
    if (!network.problem) continue;
    const std::optional<double> whole = LeastCost(*network.domain, *network.problem);
    if (!whole) continue;
    double least = *whole;
    const std::vector<Sample> samples = SamplePlans(*network.domain, *network.problem).plans;
    for (std::size_t i = 0; i < samples.size(); ++i) {
      least = std::min(least, samples[i].cost);
      if (i % (1 + samples.size() / 8) != 0) continue;
      const auto flaw = OrDie(VerifyPlan(*network.domain, *network.problem, samples[i].plan));
      ASSERT_FALSE(flaw) << flaw->message << "\n" << samples[i].plan;
      tally["interleaved plans"] += samples[i].is_interleaved ? 1 : 0;
    }

    Planner planner;
    for (const Objective objective : {Objective::kAny, Objective::kCheapest}) {
      const Result& result = network.Ask(
          planner, {.objective = objective, .budget = {.steps = 6'000'000}, .decompose = true});
      const bool tried_all = result.message.find("every order") != std::string_view::npos;
      if (result.outcome == Outcome::kFound) {
        ASSERT_EQ(network.Verdict(result.decomposition), "valid");
        ASSERT_NE(*whole, kNoPlan);
        if (objective == Objective::kAny || !(result.proven_best || tried_all)) continue;
        ASSERT_NEAR(result.value, result.proven_best ? least : *whole, 1e-6);
        ++tally[result.proven_best ? "proven best" : "best of whole tasks"];
      } else if (result.outcome == Outcome::kNoPlan) {
        ASSERT_EQ(least, kNoPlan);
        ++tally["no plan"];
      } else {
        ASSERT_EQ(result.outcome, Outcome::kBudgetExhausted);
        ASSERT_TRUE(!tried_all || *whole == kNoPlan);
        ++tally[tried_all ? "none of whole tasks" : "out of budget"];
      }
    }
  }
  for (const auto& [what, times] : tally) std::cout << what << ": " << times << "\n";
  for (const char* what : {"proven best", "best of whole tasks", "no plan", "none of whole tasks",
                           "interleaved plans"}) {
    EXPECT_GE(tally[what], count / 50) << what;
  }
  EXPECT_LE(tally["out of budget"], count / 100);
}

// The actions among the lines of a plan, without their ids.
std::vector<std::string> ActionsOf(const std::vector<std::string>& lines) {
  std::vector<std::string> actions;
  for (auto line = lines.begin() + 1; !line->starts_with("root"); ++line)
    actions.push_back(line->substr(line->find(' ')));
  return actions;
}

TEST(RandomNetworks, SwappedStepsAreValidOnlyIfAnExhaustiveSearchHasThem) {
  const int count = ProblemCount(250);
  int accepted = 0;
  int rejected = 0;
  for (int seed = 1; seed <= count; ++seed) {
    const Texts texts = RandomNetwork(seed, {.partial_orders = true});
    const Network network(texts);
    if (!network.problem) continue;
    const Samples samples = SamplePlans(*network.domain, *network.problem);
    if (!samples.are_all) continue;
    std::set<std::vector<std::string>> known;
    for (const Sample& sample : samples.plans)
      known.insert(ActionsOf(absl::StrSplit(sample.plan, '\n')));
    for (std::size_t i = 0; i < samples.plans.size(); i += 1 + samples.plans.size() / 4) {
      std::vector<std::string> lines = absl::StrSplit(samples.plans[i].plan, '\n');
      for (std::size_t step = 1; step < ActionsOf(lines).size(); ++step) {
        std::swap(lines[step], lines[step + 1]);
        const std::string plan = absl::StrJoin(lines, "\n");
        const bool is_valid = !OrDie(VerifyPlan(*network.domain, *network.problem, plan));
        ASSERT_TRUE(!is_valid || known.contains(ActionsOf(lines))) << texts.domain << "\n"
                                                                   << texts.problem << "\n"
                                                                   << plan;
        ++(is_valid ? accepted : rejected);
      }
    }
  }
  std::cout << "accepted: " << accepted << "\nrejected: " << rejected << "\n";
  EXPECT_GE(accepted, count / 50);
  EXPECT_GE(rejected, count / 50);
}

// Links of a chain, which are written in no order and can be laid in only one.
Network Chain(int count, const std::string& callee, bool has_start) {
  std::string objects = " o0";
  std::string links;
  for (int i = count; i > 0; --i) {
    absl::StrAppend(&objects, " o", i);
    absl::StrAppend(&links, "(", callee, " o", i - 1, " o", i, ")");
  }
  return Network({R"((define (domain d) (:predicates (at ?x)) (:task link :parameters (?x ?y))
      (:method m :parameters (?x ?y) :task (link ?x ?y) :subtasks (lay ?x ?y))
      (:action lay :parameters (?x ?y) :precondition (at ?x) :effect (at ?y))))",
                  StrCat("(define (problem p) (:objects", objects, ") (:htn :subtasks (and ", links,
                         ")) (:init ", has_start ? "(at o0)" : "", "))")});
}

TEST(PartialOrder, FindsTheOneOrderThatWorksHoweverItIsSliced) {
  const Network chain = Chain(40, "link", true);
  Planner planner;
  const Result& result = chain.Ask(planner, {.objective = Objective::kAny, .decompose = true});
  ASSERT_EQ(result.outcome, Outcome::kFound);
  EXPECT_EQ(chain.Verdict(result.decomposition), "valid");
  const std::int64_t used = result.search_steps;
  EXPECT_EQ(chain.Ask(planner, {.objective = Objective::kAny}, 100).search_steps, used);
}

TEST(PartialOrder, SaysNoPlanOnlyIfItHasRuledOutEveryPlan) {
  const auto message = [](const Network& network, Objective objective) {
    Planner planner;
    const Result& result = network.Ask(planner, {.objective = objective});
    if (result.outcome == Outcome::kNoPlan) return std::string("no plan");
    EXPECT_EQ(result.outcome, Outcome::kBudgetExhausted);
    return std::string(result.message);
  };
  EXPECT_EQ(message(Chain(3, "lay", false), Objective::kAny), "no plan");
  EXPECT_THAT(message(Chain(3, "link", false), Objective::kAny), HasSubstr("interleave"));
  EXPECT_THAT(message(Chain(3, "lay", true), Objective::kFirst), HasSubstr("likeliest order"));
  EXPECT_THAT(message(Chain(600, "lay", true), Objective::kAny), HasSubstr("too large"));
}

}  // namespace
}  // namespace htn::any
