// The objective `any`. HTN_DOMAINS sets how many random problems are tried.
#include <algorithm>
#include <map>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "planner/any/solver.h"
#include "tests/planner/any/network.h"
#include "tests/planner/any/random_network.h"
#include "tests/planner/search/support.h"

namespace htn::any {
namespace {

using absl::StrCat;
using testing::HasSubstr;

TEST(RandomNetworks, EveryStrategyDecidesThemAsTheFixedPointDoes) {
  const int count = ProblemCount(1500);
  std::map<std::string, int> tally;
  for (int seed = 1; seed <= count; ++seed) {
    const Texts texts = RandomNetwork(seed);
    SCOPED_TRACE(StrCat("seed ", seed, "\n", texts.domain, "\n", texts.problem));
    const Network network(texts);
    if (!network.problem) continue;  // Its types cannot agree.
    const std::string verdict = network.SolveBy(kStrategies);
    ASSERT_THAT(verdict, testing::AnyOf("valid", "no plan"));
    if (const std::optional<bool> has_plan = HasPlan(*network.domain, *network.problem)) {
      ASSERT_EQ(verdict, *has_plan ? "valid" : "no plan");
      ++tally[verdict];
    }
    for (const Strategy::Maker& strategy : kStrategies) {
      // The one may repeat another, and the other starts afresh too often to prove much.
      if (strategy != DiveAsListed && (strategy != Climb || verdict == "valid")) {
        ASSERT_EQ(network.SolveBy({&strategy, 1}), verdict)
            << "strategy " << &strategy - kStrategies;
      }
    }
    Planner planner;
    const Result& first = network.Ask(planner, {.budget = {.steps = 100'000}, .decompose = true});
    if (first.outcome == Outcome::kFound) {
      ASSERT_EQ(network.Verdict(first.decomposition), "valid");
      ASSERT_EQ(verdict, "valid");
    }
    tally["beyond first"] += first.outcome == Outcome::kNoPlan && verdict == "valid" ? 1 : 0;
  }
  for (const auto& [what, times] : tally) std::cout << what << ": " << times << "\n";
  EXPECT_GE(tally["valid"], count / 10);
  EXPECT_GE(tally["no plan"], count / 10);
  EXPECT_GE(tally["beyond first"], count / 5000);
}

// Its answer once had the hash of the root's first call.
TEST(Any, TellsAStateWithOneFlipFromANodeOfTheFirstState) {
  const Network network({R"((define (domain d) (:predicates (p) (q)) (:task t :parameters (?x))
      (:method m :parameters (?x) :task (t ?x) :ordered-subtasks (and))
      (:action set :effect (q))))",
                         R"((define (problem p) (:domain d) (:objects a b c) (:init (p))
      (:htn :parameters (?x) :ordered-subtasks (and (t ?x) (set)) :constraints (= ?x c))))"});
  EXPECT_EQ(network.SolveBy(kStrategies), "valid");
}

// Bits that are set in any order, and a goal that no order meets.
Network Haystack(int count) {
  std::string objects;
  for (int i = 0; i < count; ++i) objects += StrCat(" o", i);
  return Network({R"((define (domain d) (:predicates (on ?x)) (:task all)
      (:method more :parameters (?x) :task (all) :ordered-subtasks (and (set ?x) (all)))
      (:method stop :task (all) :ordered-subtasks (and))
      (:action set :parameters (?x) :precondition (not (on ?x)) :effect (on ?x))))",
                  StrCat("(define (problem p) (:domain d) (:objects", objects,
                         ") (:htn :ordered-subtasks (all)) (:init) (:goal (exists (?x) (and (on "
                         "?x) (not (on ?x))))))")});
}

TEST(Any, ProvesThatThereIsNoPlanAndShowsWhy) {
  Planner planner;
  const Network network = Haystack(4);
  const Result& result = network.Ask(planner, {.objective = Objective::kAny, .explain = true});
  EXPECT_EQ(result.outcome, Outcome::kNoPlan);
  EXPECT_THAT(result.explanation->summary, HasSubstr("No plan"));
}

TEST(Any, EndsWithinItsBudgetsHoweverItIsSliced) {
  const Network network = Haystack(40);
  Planner planner;
  const Options steps = {.objective = Objective::kAny, .budget = {.steps = 3'000'000}};
  const std::int64_t used = network.Ask(planner, steps).search_steps;
  EXPECT_THAT(std::string(planner.result().message), HasSubstr("step budget"));
  EXPECT_LT(used, 3'200'000);
  EXPECT_EQ(network.Ask(planner, steps, 100).search_steps, used);

  constexpr std::int64_t kBytes = 8 << 20;
  planner.Start(AgentOf(*network.problem),
                {.objective = Objective::kAny, .budget = {.steps = kAmple * 10, .bytes = kBytes}});
  while (!planner.Advance(10'000)) ASSERT_LT(planner.bytes(), 2 * kBytes);
  EXPECT_EQ(planner.result().outcome, Outcome::kBudgetExhausted);
  EXPECT_THAT(std::string(planner.result().message), HasSubstr("memory budget"));

  planner.Start(AgentOf(*network.problem), steps);
  planner.Stop();
  EXPECT_THAT(std::string(planner.result().message), HasSubstr("time"));
}

TEST(Any, RefusesAPlanTooLongForItsMemory) {
  std::string domain = "(define (domain d) (:action t0)";
  for (int i = 1; i <= 60; ++i) {
    domain +=
        absl::StrReplaceAll("(:task tN) (:method mN :task (tN) :ordered-subtasks (and (tM) (tM)))",
                            {{"N", StrCat(i)}, {"M", StrCat(i - 1)}});
  }
  const Network network(
      {domain + ")", "(define (problem p) (:domain d) (:htn :ordered-subtasks (t60)) (:init))"});
  Planner planner;
  const Result& result =
      network.Ask(planner, {.objective = Objective::kAny, .budget = {.bytes = 4 << 20}});
  EXPECT_EQ(result.outcome, Outcome::kBudgetExhausted);
}

// Left recursion: `first` cannot begin `reach` again in the same state.
constexpr const char* kLadder = R"(
state: {height: int}
actions:
  climb: {effect: height += 1}
  pick: {when: height == 7}
tasks:
  reach:
    - {method: higher, do: "reach, climb"}
    - {method: stay}
  fetch:
    - {method: only, do: "reach, pick"}
  pace:
    - {method: on, do: "climb, pace"}
    - {method: enough, when: height == 3}
)";

TEST(Any, GetsThroughLeftRecursionWithNumbers) {
  const auto program = ProgramFrom(kLadder);
  EXPECT_EQ(Solve(program, "plan: fetch").outcome, Outcome::kNoPlan);
  const Answer answer = Solve(program, "plan: fetch\nobjective: any", {.explain = true});
  EXPECT_EQ(StepsOf(answer), "climb, climb, climb, climb, climb, climb, climb, pick");
  EXPECT_THAT(answer.explanation->chosen_methods, testing::Contains("reach.higher"));
  // No search can rule out every height.
  EXPECT_EQ(Solve(program, "plan: fetch\nobjective: any\nstate: {height: 8}",
                  {.budget = {.steps = 500'000}})
                .outcome,
            Outcome::kBudgetExhausted);
}

TEST(Any, GetsPastRecursionThatNeverEnds) {
  const auto program = ProgramFrom(kLadder);
  EXPECT_EQ(Solve(program, "plan: pace").outcome, Outcome::kBudgetExhausted);
  EXPECT_EQ(StepsOf(Solve(program, "plan: pace\nobjective: any")), "climb, climb, climb");
}

constexpr const char* kRoads = R"(
types: {Town: object}
state: {'at[Town]': bool}
world: {'road[Town, Town]': bool}
derived: {'linked(Town a, Town b)': 'road[a, b] or road[b, a]'}
actions:
  drive(Town a, Town b):
    when: at[a] and linked(a, b)
    effect: at[a] = false, at[b] = true
tasks:
  roam:
    - method: on
      with: Town a, Town b
      do: roam, drive(a, b)
    - method: stop
)";

std::string RoadProblem(int towns, bool backwards, int goal) {
  std::vector<std::string> names;
  std::vector<std::string> roads;
  for (int a = 0; a < towns; ++a) {
    names.push_back(StrCat("t", a));
    for (int b = a + 1; b < std::min(a + 4, towns - 1); ++b)
      roads.push_back(StrCat("[t", a, ", t", b, "]"));
  }
  if (backwards) std::reverse(roads.begin(), roads.end());
  return StrCat("plan: roam\nobjective: any\nobjects: {Town: [", absl::StrJoin(names, ", "),
                "]}\nstate: {at: [t0], road: [", absl::StrJoin(roads, ", "), "]}\ngoal: {at: {t",
                goal, ": true}}");
}

TEST(Any, DecidesARelationalYamlDomainWhateverTheOrderOfItsFacts) {
  const auto program = ProgramFrom(kRoads);
  const Answer answer = Solve(program, RoadProblem(30, false, 28), {.explain = true});
  ASSERT_EQ(answer.outcome, Outcome::kFound);
  EXPECT_THAT(answer.steps.back().text, HasSubstr("t28)"));
  EXPECT_THAT(answer.explanation->chosen_methods, testing::ElementsAre("roam.on", "roam.stop"));
  EXPECT_EQ(StepsOf(Solve(program, RoadProblem(30, true, 28))), StepsOf(answer));
  EXPECT_EQ(Solve(program, RoadProblem(30, false, 29)).outcome, Outcome::kNoPlan);
}

TEST(Any, CountsTheLoopsOfOneActionAgainstTheBudget) {
  std::string objects;
  for (int i = 0; i < 500; ++i) absl::StrAppend(&objects, " o", i);
  for (const auto& [part, atom] :
       {std::pair(":precondition", "(not (p ?a ?b))"), std::pair(":effect", "(p ?a ?b)")}) {
    std::string loops;
    for (int i = 0; i < 20; ++i) absl::StrAppend(&loops, "(forall (?a ?b) ", atom, ")");
    const Network network(
        {StrCat("(define (domain d) (:predicates (p ?a ?b)) (:action a ", part, " (and ", loops,
                ")))"),
         StrCat("(define (problem p) (:objects", objects, ") (:htn :subtasks (a)))")});
    Planner planner;
    const Result& result =
        network.Ask(planner, {.objective = Objective::kAny, .budget = {.steps = 1000}});
    EXPECT_EQ(result.outcome, Outcome::kBudgetExhausted) << part;
    EXPECT_LT(result.search_steps, 100'000) << part;
  }
}

TEST(Any, JoinsWithoutIndexesOnceTheyHaveHadTheirRoom) {
  std::string objects;
  std::string atoms;
  std::string facts;
  for (int i = 0; i < 100'000; ++i) absl::StrAppend(&objects, " o", i);
  for (int i = 0; i < 400; ++i) {
    absl::StrAppend(&atoms, "(p", i, " ?a ?b)");
    absl::StrAppend(&facts, "(p", i, " o0 o2) (p", i, i < 399 ? " o0 o1)" : " o3 o1)");
  }
  const Network network(
      {StrCat("(define (domain d) (:predicates ", atoms,
              ") (:action a :parameters (?a ?b) :precondition (and ", atoms, ")))"),
       StrCat("(define (problem p) (:objects", objects,
              ") (:htn :parameters (?b) :subtasks (a o0 ?b)) (:init ", facts, "))")});
  const Problem& problem = *network.problem;
  const auto solver = Solver::For(
      *network.domain,
      {problem.world, problem.values, problem.facts, {}, problem.script.get(), {}, 1 << 30});
  ASSERT_EQ(solver->Advance(kAmple), Solver::End::kFound);
  EXPECT_THAT(solver->plan, testing::ElementsAre(0, 1, 3));  // a(o0, o2)
  EXPECT_LT(solver->bytes(), 50'000'000);
}

TEST(Any, OrdersALongTeamPlanAsFirstDoes) {
  const auto program = ProgramFrom(R"(
types: {Unit: object}
state: {'done[Unit]': bool}
actions:
  work(Unit u): {by: u, effect: 'done[u] = true'}
)");
  std::vector<std::string> units(30'000);
  for (std::size_t i = 0; i < units.size(); ++i) units[i] = StrCat("u", i);
  const Answer answer =
      Solve(program, StrCat("plan: work(u) for u in Unit\nobjective: any\nobjects: {Unit: [",
                            absl::StrJoin(units, ", "), "]}"));
  ASSERT_EQ(answer.steps.size(), units.size());
  EXPECT_EQ(std::ranges::count_if(answer.steps,
                                  [](const htn::Step& step) { return !step.waits_for.empty(); }),
            0);
}

}  // namespace
}  // namespace htn::any
