// `Options::plans`.
#include <algorithm>
#include <functional>
#include <random>
#include <set>

#include "tests/planner/search/support.h"

namespace htn {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::vector<std::string> PlansOf(const Answer& answer) {
  std::vector<std::string> plans = {StepsOf(answer)};
  for (const Answer& other : answer.more_plans) plans.push_back(StepsOf(other));
  return plans;
}

std::shared_ptr<const Program> Errands() {
  return ProgramFrom(R"(
types: {Hand: [left, right]}
state: {n: int}
world: {"held[Hand]": bool}
sensed: {far: bool}
actions:
  a: {}
  b: {effect: n += 1}
  c: {cost: 0.5}
  lift(Hand h): {by: h}
tasks:
  pick:
    - {method: a, do: a}
    - {method: again, when: n == 0, do: a}
    - {method: b, do: b}
    - {method: c, do: c}
  later: [{method: m, do: "pick, pause, pick"}]
  carry:
    - method: m
      with: Hand h, Hand g
      do: lift(h), lift(g)
      alongside: a
      holds: held[g]
  look: [{method: a, do: a}, {method: b, when: far, do: b}]
  divide: [{method: a, do: a}, {method: b, do: b}, {method: c, when: 1 // n > 0, do: c}]
  same: [{method: m, with: Hand h}]
  count: [{method: stop}, {method: on, do: "b, count"}]
)");
}

TEST(MorePlans, AreDifferentAndInSearchOrder) {
  const auto program = Errands();
  EXPECT_THAT(PlansOf(Solve(program, "plan: pick")), ElementsAre("a"));
  EXPECT_THAT(PlansOf(Solve(program, "plan: pick", {.plans = 2})), ElementsAre("a", "b"));
  const Answer all = Solve(program, "plan: pick", {.explain = true, .plans = 9});
  EXPECT_THAT(PlansOf(all), ElementsAre("a", "b", "c"));
  EXPECT_EQ(FormatRemarks(all), "");
  EXPECT_THAT(all.explanation.value().chosen_methods, ElementsAre("pick.a"));
  EXPECT_THAT(PlansOf(Solve(program, "{plan: 'pick, pick', goal: {n: 1}}", {.plans = 9})),
              ElementsAre("a, b", "b, a", "b, c", "c, b"));
  EXPECT_THAT(PlansOf(Solve(program, "{plan: count, objective: any}", {.plans = 3})),
              ElementsAre("", "b", "b, b"));
}

TEST(MorePlans, EachHasItsOwnTasksLeftWaitsAndHolds) {
  const Answer paused = Solve(Errands(), "plan: later", {.plans = 9});
  EXPECT_THAT(PlansOf(paused), ElementsAre("a", "b", "c"));
  EXPECT_THAT(paused.tasks_left, ElementsAre("pick"));
  EXPECT_THAT(paused.more_plans.back().tasks_left, ElementsAre("pick"));

  const Answer team = Solve(Errands(), "plan: carry", {.plans = 2});
  EXPECT_THAT(team.steps.at(1).waits_for, ElementsAre(0));
  EXPECT_EQ(FormatRemarks(team),
            "alongside step 1 to step 2: a\nheld through step 2: held[left]\n");
  const Answer& other = team.more_plans.at(0);
  EXPECT_EQ(StepsOf(other), "lift(left), lift(right)");
  EXPECT_THAT(other.steps.at(1).waits_for, ElementsAre());
  EXPECT_EQ(other.holds.at(0).text, "held[right]");
}

TEST(MorePlans, TroubleAfterTheFirstKeepsThePlansSoFar) {
  const auto program = Errands();
  const Answer error = Solve(program, "plan: divide", {.plans = 9});
  EXPECT_THAT(PlansOf(error), ElementsAre("a", "b"));
  EXPECT_THAT(FormatRemarks(error), HasSubstr("there may be more plans: "));

  const Answer spent = Solve(program, Cat("plan: ", Repeat("same, ", 40)),
                             {.budget = {.steps = 100'000}, .plans = 2});
  EXPECT_EQ(spent.outcome, Outcome::kFound);
  EXPECT_THAT(spent.message, HasSubstr("step budget"));
  EXPECT_LT(spent.search_steps, 110'000);

  const Answer asking = Solve(program, "plan: look", {.plans = 2});
  EXPECT_EQ(FormatRemarks(asking), "needs facts: far\n");
  EXPECT_THAT(PlansOf(Solve(program, "{plan: look, sensed: {far: true}}", {.plans = 2})),
              ElementsAre("a", "b"));
}

TEST(MorePlans, TheCountIsChecked) {
  for (const Options& options :
       {Options{.plans = 0}, Options{.plans = 1001}, Options{.running = true, .plans = 2}}) {
    const Answer answer = Solve(Errands(), "plan: pick", options);
    EXPECT_EQ(answer.outcome, Outcome::kError);
    EXPECT_THAT(answer.message, HasSubstr("plans: "));
  }
}

TEST(MorePlans, NeitherSlicesNorTheCacheNorEarlierRequestsChangeThem) {
  const auto program = Errands();
  const Problem problem = ProblemFrom(*program, "plan: pick, pick, pick");
  PlanCache cache(1 << 20);
  Planner planner;
  ASSERT_EQ(planner.Load(program, problem.world), absl::OkStatus());
  for (PlanCache* const used : {&cache, static_cast<PlanCache*>(nullptr), &cache}) {
    EXPECT_EQ(planner.Plan(AgentOf(problem), {.cache = used}).more_plans, nullptr);
    planner.Start(AgentOf(problem), {.cache = used, .plans = 100});
    int slices = 1;
    while (!planner.Advance(1)) ++slices;
    EXPECT_GT(slices, 26);
    EXPECT_EQ(planner.result().more_plans->size(), 26);
  }
  planner.Start(AgentOf(problem), {.plans = 100});
  for (int slice = 0; slice < 5; ++slice) planner.Advance(1);
  planner.Stop();
  EXPECT_EQ(planner.result().outcome, Outcome::kFound);
  EXPECT_THAT(planner.result().more_plans->size(), testing::AllOf(testing::Gt(0), testing::Lt(26)));
  EXPECT_NE(planner.result().message, "");
}

// Every route over a random map is tried here too, and the best totals must agree.
TEST(MorePlans, UnderAnOptimisingObjectiveAreTheBest) {
  constexpr int kTowns = 6;
  const auto program = ProgramFrom(R"(
types: {Town: [t0, t1, t2, t3, t4, t5]}
state: {at: Town, "been[Town]": bool, "toll[Town, Town]": int}
actions:
  go(Town t):
    cost: toll[at, t]
    chance: 1 - toll[at, t] / 16
    reward: 9
    effect: been[at] = true, at = t
tasks:
  travel:
    - {method: there, when: at == t5}
    - {method: on, with: Town t, when: "at != t5 and t != at and not been[t]", do: "go(t), travel"}
)");
  std::mt19937 random(7);
  for (int map = 0; map < 20; ++map) {
    int toll[kTowns][kTowns];
    std::string state;
    for (int from = 0; from < kTowns; ++from) {
      state += Cat("t", from, ": {");
      for (int to = 0; to < kTowns; ++to)
        state += Cat("t", to, ": ", toll[from][to] = static_cast<int>(random() % 12), ", ");
      state += "}, ";
    }
    std::multiset<double> costs;
    std::multiset<double, std::greater<>> chances;
    std::multiset<double, std::greater<>> utilities;
    const std::function<void(int, int, double, double, double)> travel =
        [&](int at, int been, double cost, double chance, double utility) {
          if (at == kTowns - 1) {
            costs.insert(cost);
            chances.insert(chance);
            utilities.insert(utility);
            return;
          }
          for (int to = 0; to < kTowns; ++to) {
            const double success = 1 - toll[at][to] / 16.0;
            if ((been >> to & 1) == 0) {
              travel(to, been | 1 << to, cost + toll[at][to], chance * success,
                     utility + chance * (9 * success - toll[at][to]));
            }
          }
        };
    travel(0, 1, 0, 1, 0);
    const int count = map == 0 ? 100 : 2 + map;
    const auto expect_best = [&](const char* objective, const auto& totals) {
      const Answer answer = Solve(
          program, Cat("{plan: travel, objective: ", objective, ", state: {toll: {", state, "}}}"),
          {.plans = count});
      std::vector<double> found = {answer.value.value()};
      for (const Answer& other : answer.more_plans) found.push_back(other.value.value());
      std::vector<double> best(totals.begin(), totals.end());
      best.resize(std::min<std::size_t>(best.size(), count));
      EXPECT_THAT(found, testing::Pointwise(testing::DoubleNear(1e-9), best)) << objective << map;
      const std::vector<std::string> plans = PlansOf(answer);
      EXPECT_EQ(std::set(plans.begin(), plans.end()).size(), plans.size());
    };
    expect_best("cheapest", costs);
    expect_best("likeliest", chances);
    expect_best("best_utility", utilities);
  }
}

TEST(MorePlans, TheCheapestAreFoundAmongEndlesslyMany) {
  const Answer answer =
      Solve(Errands(), "{plan: 'count, pick', objective: cheapest}", {.plans = 5});
  EXPECT_THAT(PlansOf(answer), ElementsAre("c", "a", "b", "b, c", "b, a"));
  EXPECT_EQ(answer.message, "");
}

}  // namespace
}  // namespace htn
