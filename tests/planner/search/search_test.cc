// What the comparison with the reference planner cannot see: limits, messages, the cache's hits,
// and sizes beyond the reference's reach.
#include <limits>
#include <queue>
#include <random>
#include <utility>

#include "absl/strings/str_cat.h"
#include "htn/answer.h"
#include "htn/planner.h"
#include "tests/planner/search/support.h"

namespace htn {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;

const std::string kCounter = R"(state: {count: int, lamp: bool, noise: int}
actions:
  tally: {effect: count += 1}
  set_next:
    let: next = count + 1
    effect: count = next
  toggle: {effect: lamp = not lamp}
  never: {when: noise == -1}
tasks:
  for_ever:
    - method: again
      when: count >= 0
      do: tally, for_ever
    - {method: stop, when: count < 0}
  count_to(int n):
    - {method: done, when: count >= n}
    - method: more
      do: set_next, count_to(n)
  guess(int n):
    - {method: last, when: n == 0, do: never}
    - method: heads
      when: n > 0
      do: tally, guess(n - 1)
    - method: tails
      when: n > 0
      do: toggle, guess(n - 1)
)";

TEST(Budget, EndlessRecursionMeetsTheDepthLimitAndNamesItsTask) {
  const Answer answer = Solve(ProgramFrom(kCounter), "plan: for_ever");
  EXPECT_EQ(answer.outcome, Outcome::kBudgetExhausted);
  EXPECT_THAT(answer.message, StartsWith("`for_ever` reached the depth limit of 100000"));
}

TEST(Budget, IsNeverMistakenForNoPlan) {
  const auto program = ProgramFrom(kCounter);
  EXPECT_EQ(Solve(program, "plan: guess(8)").outcome, Outcome::kNoPlan);
  const Answer answer =
      Solve(program, "plan: guess(60)", {.budget = {.steps = 5000}, .explain = true});
  EXPECT_EQ(answer.outcome, Outcome::kBudgetExhausted);
  EXPECT_THAT(answer.message, HasSubstr("step budget of 5000"));
  EXPECT_EQ(answer.explanation.value_or(Explanation{}).summary,
            "Out of budget. `guess` used the most.");
}

TEST(Budget, BoundsMemory) {
  const Answer answer =
      Solve(ProgramFrom(kCounter), "plan: count_to(90000)", {.budget = {.bytes = 100'000}});
  EXPECT_EQ(answer.outcome, Outcome::kBudgetExhausted);
  EXPECT_THAT(answer.message, HasSubstr("memory budget of 100000 bytes"));
}

TEST(Budget, CountsWorkInsideOneExpression) {
  const auto program = ProgramFrom(R"(types: {T: [a, b, c, d, e, f, g, h, i, j]}
actions:
  x:
    when: sum(1 for p in T for q in T for r in T for s in T for t in T for u in T) > 0
)");
  EXPECT_EQ(Solve(program, "plan: x", {.budget = {.steps = 10'000}}).outcome,
            Outcome::kBudgetExhausted);
}

TEST(Search, AppliesTheAncestorRuleAtAnyDepth) {
  const Answer answer = Solve(ProgramFrom(kCounter), "plan: count_to(90000)");
  EXPECT_EQ(answer.steps.size(), 90000);
  EXPECT_LT(answer.search_steps, 20 * 90000);
}

TEST(Search, StopsWhenTold) {
  const auto program = ProgramFrom(kCounter);
  const Problem problem = ProblemFrom(*program, "plan: guess(60)");
  Planner planner;
  ASSERT_TRUE(planner.Load(program, problem.world).ok());
  planner.Start(AgentOf(problem), {});
  ASSERT_FALSE(planner.Advance(1000));
  planner.Stop();
  EXPECT_EQ(planner.result().outcome, Outcome::kBudgetExhausted);
  EXPECT_EQ(planner.result().message, "the search ran out of time");
}

TEST(Search, NamesThePlaceOfAnEvaluationError) {
  const auto program = ProgramFrom(R"(types: {Unit: object}
state: {n: int, target: Unit, "hp[Unit]": int}
actions:
  divide: {effect: n = 1 // n}
  double: {effect: n *= 2}
  hit: {effect: "hp[target] -= 1"}
  weakest: {effect: 'n = min(hp[u] for u in Unit)'}
  earn: {cost: n - 1}
)");
  const std::pair<std::string, std::string> cases[] = {
      {"plan: divide", "d.yaml:5:24: `1 // n` divides by zero"},
      {"{plan: double, state: {n: 5000000000000000000}}",
       "d.yaml:6:20: `n` overflows: an int has 64 bits"},
      {"plan: hit", "d.yaml:7:21: `target` is null, so it cannot be a table's key"},
      {"plan: weakest",
       "d.yaml:8:26: `min(hp[u] for u in Unit)` has no value, because it ranges over nothing"},
      {"plan: earn", "d.yaml:9:16: `n - 1` is negative, so it cannot be a cost"}};
  for (const auto& [problem, message] : cases) {
    const Answer answer = Solve(program, problem);
    EXPECT_EQ(answer.outcome, Outcome::kError);
    EXPECT_EQ(answer.message, message);
  }
}

TEST(Search, RefusesWordsThatFitNoDeclaration) {
  const auto program = Example("workshop");
  const Problem valid = ProblemFrom(*program, "{plan: 'take(p, 1)', objects: {Pile: [p]}}");
  Planner planner;
  ASSERT_TRUE(planner.Load(program, valid.world).ok());
  const auto refusal = [&](auto spoil) {
    Problem problem = valid;
    spoil(problem);
    const Result& result = planner.Plan(AgentOf(problem), {});
    return result.outcome == Outcome::kError ? std::string(result.message) : "accepted";
  };
  EXPECT_THAT(refusal([](Problem& p) { p.values.pop_back(); }), StartsWith("values: there are 1"));
  EXPECT_THAT(refusal([](Problem& p) { p.values = {9, 9}; }), HasSubstr("is 9, which is not"));
  EXPECT_THAT(refusal([](Problem& p) { p.calls[1] = 2; }), HasSubstr("not a valid Pile"));
  EXPECT_THAT(refusal([](Problem& p) { p.calls.pop_back(); }), HasSubstr("cut short"));
  EXPECT_THAT(refusal([](Problem& p) { p.facts = {99}; }), HasSubstr("no variable number 99"));
  EXPECT_EQ(refusal([](Problem&) {}), "accepted");
}

TEST(Team, WaitsOnlyForEachAgentsLatestStep) {
  const auto program = ProgramFrom(R"(types: {Hand: [ann, bo], Turn: [a, b, c, d, e, f, g, h]}
world: {stock: int}
actions:
  bring(Hand w): {by: w, effect: stock += 1}
  count(Hand w): {by: w, when: stock > 0}
)");
  const Answer answer = Solve(program, "plan: bring(ann) for t in Turn, count(bo)");
  EXPECT_THAT(answer.steps.back().waits_for, ElementsAre(7));
}

TEST(Explain, SaysThatThereIsNoBindingOnlyWhenThereIsNone) {
  const auto program = ProgramFrom(R"(types: {Spot: object}
tasks: {look: [{method: best, with: Spot s, score: 1}]}
)");
  const auto attempts = [&](const std::string& spots) {
    const Answer answer =
        Solve(program, "{plan: look, objects: {Spot: " + spots + "}}", {.explain = true});
    return FormatExplanation(answer.explanation.value_or(Explanation{}));
  };
  EXPECT_THAT(attempts("[]"), HasSubstr("there is no Spot s"));
  EXPECT_THAT(attempts("[door]"), ::testing::Not(HasSubstr("there is no")));
}

TEST(Sensed, AsksForAllThatAChoiceWouldRead) {
  const auto program = ProgramFrom(R"(types: {Cover: object}
world: {"taken[Cover]": bool}
sensed: {"path[Cover]": float, "safe[Cover]": bool}
actions: {run(Cover c): {}}
tasks:
  hide:
    - method: nearest
      with: Cover c
      when: not taken[c] and safe[c]
      score: 1 / path[c]
      do: run(c)
)");
  const Answer answer =
      Solve(program, "{plan: hide, objects: {Cover: [a, b, c]}, state: {taken: [b]}}");
  EXPECT_EQ(FormatRemarks(answer), "needs facts: safe[a], path[a], safe[c], path[c]\n");
}

TEST(Explain, GivesTheScoresOfWhatWasOutranked) {
  const auto program = ProgramFrom(R"(types: {Spot: object}
state: {"worth[Spot]": int}
actions: {go(Spot s): {when: "worth[s] < 9"}}
tasks:
  look:
    - {method: stay, utility: 1}
    - {method: best, utility: 2, with: Spot s, score: "worth[s]", do: go(s)}
)");
  const Answer answer = Solve(
      program, "{plan: look, objects: {Spot: [a, b, c, d]}, state: {worth: {b: 9, c: 3, d: 5}}}",
      {.explain = true});
  std::vector<std::pair<std::string, double>> untried;
  const Explanation explanation = answer.explanation.value_or(Explanation{});
  for (const Attempt& attempt : explanation.attempts) {
    if (attempt.reason.starts_with("not tried")) {
      untried.emplace_back(attempt.text, attempt.score.value_or(-1));
    }
  }
  EXPECT_EQ(StepsOf(answer), "go(d)");
  EXPECT_THAT(untried, ElementsAre(testing::Pair("stay", 1), testing::Pair("best with s = c", 3),
                                   testing::Pair("best with s = a", 0)));
}

TEST(Explain, LeadsWithTheFailureThatGotFurthest) {
  const Answer answer =
      Solve(Example("blacksmith"),
            "{plan: craft_sword, state: {ore_in_mine: 0, spare_tools: false}}", {.explain = true});
  EXPECT_EQ(answer.explanation.value_or(Explanation{}).summary,
            "No plan. The search got furthest after 1 step, in craft_sword > get_ore:\n"
            "  mine_ore: ore_in_mine > 0: ore_in_mine is 0");
}

TEST(Explain, TellsAnAbandonedMethodFromTheChosenOne) {
  const Answer answer = Solve(Example("semantics"),
                              "{plan: 'buy_lunch, pay(5)', state: {gold: 10}}", {.explain = true});
  EXPECT_THAT(answer.explanation.value_or(Explanation{}).chosen_methods,
              ElementsAre("buy_lunch.snack"));
}

TEST(Explain, ShowsTheBindingThatBreaksAnAll) {
  const Answer answer = Solve(Example("workshop"), "{plan: make(crate), state: {bag: {plank: 2}}}",
                              {.explain = true});
  EXPECT_THAT(answer.explanation.value_or(Explanation{}).summary,
              HasSubstr("i is nail, bag[i] is 0, product is crate, needs[product, i] is 4"));
}

TEST(Explain, IsBoundedButKnowsEveryChosenMethod) {
  const Explanation explanation =
      Solve(ProgramFrom(kCounter), "plan: count_to(20000)", {.explain = true})
          .explanation.value_or(Explanation{});
  EXPECT_LE(explanation.attempts.size(), 2000);
  EXPECT_GT(explanation.omitted, 50'000);
  EXPECT_THAT(explanation.chosen_methods, ElementsAre("count_to.done", "count_to.more"));
}

// A square of towns, each with a road to its neighbours.
struct Grid {
  explicit Grid(int towns_a_side) : side(towns_a_side), tolls(side * side) {
    std::mt19937 random(7);
    for (int& toll : tolls) toll = 1 + static_cast<int>(random() % 9);
  }

  std::vector<int> Neighbours(int town) const {
    std::vector<int> towns;
    if (town >= side) towns.push_back(town - side);
    if (town % side > 0) towns.push_back(town - 1);
    if (town % side < side - 1) towns.push_back(town + 1);
    if (town + side < side * side) towns.push_back(town + side);
    return towns;
  }

  std::string AsProblem() const {
    std::string towns;
    std::string roads;
    std::string prices;
    for (int town = 0; town < side * side; ++town) {
      absl::StrAppend(&towns, "t", town, ",");
      absl::StrAppend(&prices, "t", town, ": ", tolls[town], ",");
      for (const int next : Neighbours(town)) absl::StrAppend(&roads, "[t", town, ",t", next, "],");
    }
    return absl::StrCat("plan: travel(t", side * side - 1,
                        ")\nobjective: cheapest\nobjects: {Town: [", towns,
                        "]}\nstate:\n  at: t0\n  road: [", roads, "]\n  toll: {", prices, "}");
  }

  int LeastTollByDijkstra() const {
    std::vector<int> least(tolls.size(), std::numeric_limits<int>::max());
    std::priority_queue<std::pair<int, int>> open;
    for (open.emplace(0, 0); !open.empty();) {
      const auto [negated, town] = open.top();
      open.pop();
      if (-negated >= least[town]) continue;
      least[town] = -negated;
      for (const int next : Neighbours(town)) open.emplace(negated - tolls[next], next);
    }
    return least.back();
  }

  int side;
  std::vector<int> tolls;
};

TEST(Cheapest, ProvesTheShortestRouteOnAGrid) {
  const Grid grid(30);
  const Answer answer = Solve(Example("semantics"), grid.AsProblem());
  EXPECT_TRUE(answer.proven_best);
  EXPECT_EQ(answer.value, grid.LeastTollByDijkstra());
}

TEST(Cheapest, ReturnsItsBestWhenTheBudgetEnds) {
  const Answer answer =
      Solve(Example("semantics"), Grid(30).AsProblem(), {.budget = {.steps = 200'000}});
  EXPECT_EQ(answer.outcome, Outcome::kFound);
  EXPECT_FALSE(answer.proven_best);
  EXPECT_THAT(answer.steps.back().text, "drive(t899)");
}

TEST(Cheapest, TakesTheEarlierOfTotalsThatTieOnlyInTheEnd) {
  const auto program =
      ProgramFrom(R"(actions: {dear: {cost: 1e12}, slow: {cost: 3}, fast: {}, toll: {cost: 1e10}}
tasks:
  start: [{method: a, do: dear}, {method: b, do: slow}, {method: c, do: fast}]
  finish: [{method: d, do: toll}]
)");
  EXPECT_EQ(StepsOf(Solve(program, "{plan: 'start, finish', objective: cheapest}")), "slow, toll");
}

TEST(Cheapest, TakesTheEarliestPlanThatTiesWithTheBest) {
  const auto program = ProgramFrom(R"(types: {Fare: [first, second, third]}
world: {"extra[Fare]": int}
actions: {pay(Fare f): {cost: "2e9 + extra[f]"}}
tasks: {ride: [{method: any, with: Fare f, do: pay(f)}]}
)");
  EXPECT_EQ(
      StepsOf(Solve(program,
                    "{plan: ride, objective: cheapest, state: {extra: {first: 3, second: 1}}}")),
      "pay(second)");
}

TEST(BestUtility, PrefersALowerChanceWhereWhatFollowsOnlyCosts) {
  const auto program = ProgramFrom(R"(actions: {sure: {}, risky: {chance: 0.5}, toil: {cost: 10}}
tasks:
  start: [{method: a, do: sure}, {method: b, do: risky}]
  finish: [{method: c, do: toil}]
)");
  EXPECT_EQ(StepsOf(Solve(program, "{plan: 'start, finish', objective: best_utility}")),
            "risky, toil");
}

TEST(BestUtility, TakesTheEarlierOfEqualPlansThoughItCostsMore) {
  const auto program = ProgramFrom(R"(types: {Spot: [home, left, right]}
state: {at: Spot}
actions: {go(Spot s): {effect: at = s, reward: 1}, loot: {reward: 8}}
tasks:
  roam:
    - {method: stay}
    - {method: move, with: Spot s, when: s != home, do: "go(s), roam"}
    - {method: finish, when: at != home, do: loot}
  rest: [{method: idly}]
)");
  EXPECT_EQ(StepsOf(Solve(program, "{plan: 'roam, rest', objective: best_utility}")),
            "go(left), go(right), loot");
}

TEST(Cache, HitsOnWhatTheTasksCannotTellApart) {
  const auto program = ProgramFrom(R"(state: {hp: int, heat: float, gold: int, noise: int}
actions: {flee: {}, pay: {effect: gold -= 1}}
tasks:
  act: [{method: hurt, when: hp < 30 or heat > 0.5, do: flee}, {method: well, do: pay}]
)");
  PlanCache cache(1 << 20);
  const auto hits = [&](const std::string& state) {
    return Solve(program, "{plan: act, state: {" + state + "}}", {.cache = &cache}).cached;
  };
  EXPECT_FALSE(hits("hp: 30"));
  EXPECT_TRUE(hits("hp: 30, noise: 7"));
  EXPECT_TRUE(hits("hp: 99, heat: -3.5"));
  EXPECT_FALSE(hits("hp: 29"));
  EXPECT_FALSE(hits("hp: 30, heat: 0.51"));
  EXPECT_FALSE(hits("hp: 30, gold: 1"));
  EXPECT_EQ(cache.stats().hits, 2);
  EXPECT_EQ(cache.stats().misses, 4);
}

TEST(Cache, StaysWithinItsLimitAndOutlastsAScan) {
  constexpr std::int64_t kLimit = 64 << 10;
  PlanCache cache(kLimit);
  std::vector<Word> value;
  const auto ask = [&](Word key) {
    const bool hit = cache.Find({&key, 1}, value);
    if (!hit) cache.Insert({&key, 1}, {&key, 1});
    return hit;
  };
  for (Word key = 0; key < 100; ++key) ask(key % 50);
  for (Word key = 1000; key < 20'000; ++key) ask(key);
  EXPECT_LE(cache.stats().bytes, kLimit);
  EXPECT_GT(cache.stats().evictions, 18'000);
  for (Word key = 0; key < 50; ++key) EXPECT_TRUE(ask(key) && value == std::vector{key}) << key;
}

}  // namespace
}  // namespace htn
