// The optimising objectives on HDDL. HTN_DOMAINS sets how many random problems are tried.
#include <map>
#include <string>

#include "absl/strings/str_cat.h"
#include "tests/planner/any/network.h"

namespace htn::any {
namespace {

using absl::StrCat;
using testing::HasSubstr;

// The cost that one improver alone proves least.
double ImproveBy(const Network& network, const Strategy::Maker& improver) {
  const Problem& problem = *network.problem;
  const auto solver = Solver::For(*network.domain, {problem.world,
                                                    problem.values,
                                                    problem.facts,
                                                    problem.calls,
                                                    problem.script.get(),
                                                    problem.goal,
                                                    1 << 30,
                                                    kStrategies,
                                                    {&improver, 1}});
  double cost = kNoPlan;
  Solver::End end = solver->Advance(kAmple);
  for (; end == Solver::End::kFound; end = solver->Advance(kAmple)) {
    EXPECT_EQ(network.Verdict(solver->decomposition), "valid");
    EXPECT_LT(solver->cost, cost);
    solver->Undercut(cost = solver->cost);
  }
  EXPECT_EQ(end, Solver::End::kNoPlan);
  return cost;
}

TEST(RandomNetworks, EveryProofOfTheBestAgreesWithTheFixedPoint) {
  const int count = ProblemCount(600);
  std::map<std::string, int> tally;
  for (int seed = 1; seed <= count; ++seed) {
    const Texts texts = RandomNetwork(seed, {.costs = true});
    SCOPED_TRACE(StrCat("seed ", seed, "\n", texts.domain, "\n", texts.problem));
    const Network network(texts);
    if (!network.problem) continue;
    const std::optional<double> least = LeastCost(*network.domain, *network.problem);
    if (!least) continue;
    Planner planner;
    for (const auto& [objective, value] :
         {std::pair(Objective::kCheapest, *least), std::pair(Objective::kBestUtility, -*least),
          std::pair(Objective::kLikeliest, 1.0)}) {
      const Result& result = network.Ask(
          planner, {.objective = objective, .budget = {.steps = 3'000'000}, .decompose = true});
      ASSERT_EQ(result.outcome, *least == kNoPlan ? Outcome::kNoPlan : Outcome::kFound);
      if (*least == kNoPlan) continue;
      ASSERT_EQ(network.Verdict(result.decomposition), "valid");
      ++tally[result.proven_best ? "proven" : "not proven"];
      if (result.proven_best) {
        ASSERT_NEAR(result.value, value, 1e-6);
      }
    }
    ++tally[*least == kNoPlan ? "no plan" : "plan"];
    if (*least == kNoPlan) continue;
    for (const Strategy::Maker& improver : kImprovers)
      ASSERT_NEAR(ImproveBy(network, improver), *least, 1e-6) << &improver - kImprovers;
  }
  for (const auto& [what, times] : tally) std::cout << what << ": " << times << "\n";
  EXPECT_GE(tally["plan"], count / 10);
  EXPECT_GE(tally["no plan"], count / 10);
  EXPECT_LE(tally["not proven"], tally["proven"] / 50);
}

// Two pours fill the trough, and only left recursion leads to them.
Network Well(bool has_carter) {
  return Network(
      {StrCat(R"((define (domain well) (:predicates (half) (full)) (:task fill)
         (:method one-more :task (fill) :ordered-subtasks (and (fill) (pour)))
         (:method begin :task (fill) :ordered-subtasks ())
         (:action pay-carter :effect (and (full) (increase (total-cost) 50)))
         (:action pour :effect (and (half) (when (half) (full)) (increase (total-cost) 1))))",
              has_carter ? "(:method hire :task (fill) :ordered-subtasks (pay-carter)))" : ")"),
       "(define (problem trough) (:htn :ordered-subtasks (fill)) (:init) (:goal (full)))"});
}

TEST(Cheapest, GetsThroughLeftRecursion) {
  for (const bool has_carter : {true, false}) {
    Planner planner;
    const Network well = Well(has_carter);
    const Result& result = well.Ask(planner, {.objective = Objective::kCheapest, .explain = true});
    EXPECT_THAT(result.steps, testing::ElementsAre(1, 1));
    EXPECT_EQ(result.value, 2);
    EXPECT_TRUE(result.proven_best);
    EXPECT_THAT(result.explanation->chosen_methods, testing::Contains("fill.one-more"));
  }
}

TEST(Cheapest, ClaimsNothingWhereOnlyTheAncestorRuleHasSearched) {
  Planner planner;
  const Options running = {.objective = Objective::kCheapest, .running = true};
  EXPECT_EQ(Well(false).Ask(planner, running).outcome, Outcome::kBudgetExhausted);
  const Network well = Well(true);
  EXPECT_FALSE(well.Ask(planner, running).proven_best);
  EXPECT_THAT(std::string(planner.result().message), HasSubstr("call themselves"));
  const Result& list = well.Ask(planner, {.objective = Objective::kCheapest, .plans = 2});
  EXPECT_EQ(list.value, 2);
  ASSERT_EQ(list.more_plans->size(), 1);
  EXPECT_FALSE(list.more_plans->front().proven_best);
}

TEST(Cheapest, GivesTheEarliestOfEqualPlans) {
  const Network network({R"((define (domain d) (:task t) (:task u) (:action a) (:action b)
      (:method long-way :task (t) :subtasks (u)) (:method short-way :task (t) :subtasks (b))
      (:method only :task (u) :subtasks (a))))",
                         "(define (problem p) (:htn :subtasks (t)))"});
  Planner planner;
  EXPECT_THAT(network.Ask(planner, {.objective = Objective::kAny}).steps, testing::ElementsAre(1));
  EXPECT_THAT(network.Ask(planner, {.objective = Objective::kCheapest}).steps,
              testing::ElementsAre(0));
}

// Every town is to be visited, by roads of uneven tolls.
Network Tour(int towns) {
  std::string objects;
  std::string tolls;
  std::string goal;
  for (int a = 0; a < towns; ++a) {
    absl::StrAppend(&objects, " t", a);
    absl::StrAppend(&goal, "(seen t", a, ")");
    for (int b = 0; b < towns; ++b)
      absl::StrAppend(&tolls, "(= (toll t", a, " t", b, ") ", 1 + (7 * a + 13 * b * b) % 23, ")");
  }
  return Network({R"((define (domain d) (:predicates (at ?x) (seen ?x)) (:functions (toll ?x ?y))
      (:task roam) (:method stop :task (roam))
      (:method on :parameters (?x ?y) :task (roam) :ordered-subtasks (and (roam) (go ?x ?y)))
      (:action go :parameters (?x ?y) :precondition (and (at ?x) (not (seen ?y)))
        :effect (and (not (at ?x)) (at ?y) (seen ?y) (increase (total-cost) (toll ?x ?y))))))",
                  StrCat("(define (problem p) (:objects", objects, ") (:htn :subtasks (roam))",
                         "(:init (at t0)", tolls, ") (:goal (and ", goal, ")))")});
}

TEST(Cheapest, ImprovesOnThePlanOfAnyHoweverItIsSliced) {
  const Network tour = Tour(24);
  Planner planner;
  const Result& any = tour.Ask(planner, {.objective = Objective::kAny});
  const std::vector<Word> first(any.steps.begin(), any.steps.end());
  Options options = {.objective = Objective::kCheapest, .budget = {.steps = any.search_steps}};
  const Result& result = tour.Ask(planner, options);
  EXPECT_THAT(result.steps, testing::ElementsAreArray(first));
  EXPECT_FALSE(result.proven_best);
  const double first_cost = result.value;

  options.budget.steps += 3'000'000;
  const double cost = tour.Ask(planner, options).value;
  const std::int64_t used = result.search_steps;
  EXPECT_LT(cost, first_cost);
  EXPECT_THAT(std::string(result.message), HasSubstr("step budget"));
  EXPECT_EQ(tour.Ask(planner, options, 777).value, cost);
  EXPECT_EQ(result.search_steps, used);

  planner.Start(AgentOf(*tour.problem),
                {.objective = Objective::kCheapest, .goal = tour.problem->goal});
  ASSERT_FALSE(planner.Advance(options.budget.steps));
  ASSERT_FALSE(planner.Advance(1000));
  planner.Stop();
  EXPECT_EQ(result.outcome, Outcome::kFound);
  EXPECT_THAT(std::string(result.message), HasSubstr("time"));
}

}  // namespace
}  // namespace htn::any
