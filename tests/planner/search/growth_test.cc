// Searches whose steps must grow no faster than their problems.
#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "tests/planner/search/support.h"

namespace htn {
namespace {

// `solve` checks its answer.
void ExpectLinear(int size, absl::FunctionRef<Answer(int)> solve) {
  EXPECT_LE(solve(10 * size).search_steps, 15 * solve(size).search_steps) << "from " << size;
}

// "n0, n1, n2".
std::string Nodes(int count) {
  std::string ids = "n0";
  for (int i = 1; i < count; ++i) absl::StrAppend(&ids, ", n", i);
  return ids;
}

constexpr const char* kRoutes = R"yaml(
types: {Town: object}
state: {at: Town}
world:
  road[Town, Town]: bool
  toll[Town]: int = 3
  safety[Town]: probability = 0.99
actions:
  drive(Town to): {effect: at = to, cost: 'toll[to]', chance: 'safety[to]'}
  deliver: {reward: 1000}
tasks:
  travel(Town goal):
    - {method: arrived, when: at == goal, do: deliver}
    - {method: hop, with: Town next, when: 'road[at, next]', do: 'drive(next), travel(goal)'}
)yaml";

// A grid of towns, to cross from corner to corner.
struct Towns {
  static int Toll(int town) { return 1 + town * town % 97 % 9; }
  static double Safety(int town) { return (980 + town * town % 89 % 20) / 1000.0; }

  explicit Towns(int towns) : size(towns) {
    int width = 1;
    while (width * width < size) ++width;
    for (int town = 0; town < size; ++town) {
      for (const int next : {town % width + 1 < width ? town + 1 : size, town + width}) {
        if (next < size) roads.insert(roads.end(), {{town, next}, {next, town}});
      }
    }
  }

  std::string Problem(bool towns_differ) const {
    std::string text = absl::StrCat("objective: best_utility\nplan: travel(n", size - 1,
                                    ")\nobjects: {Town: [", Nodes(size), "]}\nstate:\n  at: n0");
    text += "\n  road:";
    for (const auto& [from, to] : roads) absl::StrAppend(&text, "\n    - [n", from, ", n", to, "]");
    if (!towns_differ) return text;
    text += "\n  toll:";
    for (int i = 0; i < size; ++i) absl::StrAppend(&text, "\n    n", i, ": ", Toll(i));
    text += "\n  safety:";
    for (int i = 0; i < size; ++i) absl::StrAppend(&text, "\n    n", i, ": ", Safety(i));
    return text;
  }

  // By Bellman and Ford's algorithm, which suits while the best value is positive.
  double BestValue() const {
    std::vector<double> values(size);
    values.back() = 1000 - 1;
    for (bool has_risen = true; std::exchange(has_risen, false);) {
      for (const auto& [from, to] : roads) {
        const double value = Safety(to) * values[to] - Toll(to);
        has_risen |= value > values[from];
        values[from] = std::max(values[from], value);
      }
    }
    return values.front();
  }

  int size;
  std::vector<std::pair<int, int>> roads;
};

TEST(BestUtility, ProvesARouteInLinearSteps) {
  const auto program = ProgramFrom(kRoutes);
  const auto solve = [&](int towns) {
    const Towns grid(towns);
    Answer answer = Solve(program, grid.Problem(true));
    EXPECT_TRUE(answer.proven_best) << towns;
    EXPECT_NEAR(answer.value.value_or(0), grid.BestValue(), 1e-9) << towns;
    return answer;
  };
  for (const int towns : {25, 40, 100, 400}) ExpectLinear(towns, solve);
}

TEST(BestUtility, TakesTheEarliestOfManyEqualRoutes) {
  const Answer answer = Solve(ProgramFrom(kRoutes), Towns(400).Problem(false));
  EXPECT_TRUE(answer.proven_best);
  std::string expected;
  for (int town = 1; town < 400; town += town < 19 ? 1 : 20) {
    absl::StrAppend(&expected, "drive(n", town, "), ");
  }
  EXPECT_EQ(StepsOf(answer), expected + "deliver");
}

// Only the survey goes deep enough to overflow. The other passes improve the plan as they rise.
TEST(BestUtility, KeepsItsBestSoFarWhenTheSurveyMeetsAnError) {
  const auto program = ProgramFrom(R"yaml(
state: {code: int = 1}
actions:
  turn(int digit): {effect: code = 2 * code + digit}
  open: {reward: 100 if code == 1500 else 0}
tasks:
  dial:
    - {method: stop, do: open}
    - {method: zero, do: 'turn(0), dial'}
    - {method: one, do: 'turn(1), dial'}
)yaml");
  const Answer answer =
      Solve(program, "{plan: dial, objective: best_utility}", {.budget = {.steps = 1'000'000}});
  EXPECT_EQ(answer.outcome, Outcome::kFound);
  EXPECT_FALSE(answer.proven_best);
  EXPECT_EQ(answer.value, 100 - 11);
}

constexpr const char* kChores = R"yaml(
types: {Chore: object}
state:
  done[Chore]: bool
  blocked[Chore]: bool
  count: int
actions:
  work(Chore c): {when: 'not blocked[c] and not done[c]', effect: 'done[c] = true, count += 1'}
  mark(Chore c): {when: 'not blocked[c]', effect: 'done[c] = true'}
  toil(Chore c): {when: 'not blocked[c] and count < 99', effect: 'done[c] = true, count += 1'}
  inspect: {when: count < 0}
  rest: {}
tasks:
  job(Chore c): [{method: only, do: mark(c)}]
  chores: [{method: all, any_order: true, do: CALL(c) for c in Chore}]
  day:
    - {method: all, do: 'chores, inspect'}
    - {method: give_up, do: rest}
)yaml";

Answer GiveUp(const std::string& call, int chores, const std::string& rest, Options options = {}) {
  Answer answer =
      Solve(ProgramFrom(absl::StrReplaceAll(kChores, {{"CALL", call}})),
            absl::StrCat("plan: day\nobjects: {Chore: [", Nodes(chores), "]}\n", rest), options);
  EXPECT_EQ(StepsOf(answer), "rest") << call << ", " << chores << ", " << rest;
  EXPECT_TRUE(answer.proven_best);
  return answer;
}

TEST(AnyOrder, TriesOneOrderOfIndependentCalls) {
  for (const char* call : {"work", "mark", "job"}) {
    for (const char* rest : {"state: {blocked: [n0]}", "state: {blocked: [n10]}", "",
                             "objective: cheapest", "objective: best_utility"}) {
      SCOPED_TRACE(absl::StrCat(call, ", ", rest));
      ExpectLinear(11, [&](int chores) { return GiveUp(call, chores, rest); });
      ExpectLinear(11, [&](int chores) { return GiveUp(call, chores, rest, {.running = true}); });
    }
    ExpectLinear(11, [&](int chores) {
      return GiveUp(call, chores, absl::StrCat("state: {blocked: [", Nodes(chores / 2), "]}"));
    });
  }
}

TEST(AnyOrder, TriesEachSetOfFinishedCallsOnce) {
  for (const char* rest : {"state: {blocked: [n0]}", "", "objective: cheapest"}) {
    EXPECT_LE(GiveUp("toil", 11, rest).search_steps, 2'000'000) << rest;
  }
}

TEST(AnyOrder, StillListsEveryOrderThatIsAPlan) {
  const auto program = ProgramFrom(absl::StrReplaceAll(kChores, {{"CALL", "job"}}));
  for (const std::string objective : {"first", "cheapest"}) {
    const std::string problem =
        "plan: chores\nobjects: {Chore: [a, b, c]}\nobjective: " + objective;
    Options options;
    options.plans = 10;
    const Answer answer = Solve(program, problem, options);
    ASSERT_EQ(answer.more_plans.size(), 5) << objective;
    EXPECT_EQ(StepsOf(answer.more_plans.back()), "mark(c), mark(b), mark(a)");
  }
}

TEST(AnyOrder, StillRaisesAnErrorBehindACallThatFails) {
  const Answer answer = Solve(ProgramFrom(absl::StrReplaceAll(kChores, {{"CALL", "work"}})),
                              "{plan: day, objects: {Chore: [a, b, c]},"
                              " state: {blocked: [a], count: 9223372036854775806}}");
  EXPECT_EQ(answer.outcome, Outcome::kError);
}

constexpr const char* kWalk = R"yaml(
types: {Node: object, Way: [none, road, ford, wall]}
state: {at: Node, least: int = 1}
world:
  link[Node, Node]: TYPE
derived:
  link_of(Node a, Node b): link[a, b]
  is_open(Node a, Node b): DERIVED
actions:
  go(Node n): {effect: at = n}
tasks:
  walk(Node goal):
    - {method: arrived, when: at == goal}
    - {method: hop, with: Node n, when: 'TEST', do: 'go(n), walk(goal)'}
)yaml";

struct Spelling {
  const char* type;
  const char* value;
  const char* test;
  const char* derived = "true";  // The value of `is_open`.
};

constexpr Spelling kSpellings[] = {
    {"float", "1.5", "link[at, n] > 0"},
    {"float", "-1.5", "link[at, n] != 0"},
    {"float", "1.5", "0 < link[at, n]"},
    {"float", "1.5", "0 < link[at, n] <= 2"},
    {"float", "1.5", "not (link[at, n] <= 0)"},
    {"float", "1.5", "link[at, n] >= least"},
    {"float", "1.5", "link_of(at, n) > 0"},
    {"float", "1.5", "is_open(at, n)", "link[a, b] > 0"},
    {"float", "1.5", "is_open(at, n)", "a != b and link_of(a, b) > least"},
    {"float = 1e9", "0.5", "link[at, n] < least"},
    {"probability", "0.9", "link[at, n] > 0.5"},
    {"int", "2", "link[at, n] > 0.5"},
    {"int = -1", "0", "link[at, n] >= 0"},
    {"Way", "road", "link[at, n] == road"},
    {"Way", "ford", "link[at, n] in [road, ford]"},
    {"Node", "n0", "link[at, n] != null"},
    {"bool = true", "false", "not link[at, n]"},
};

Answer Walk(const Spelling& spelling, int nodes) {
  const auto program = ProgramFrom(absl::StrReplaceAll(
      kWalk, {{"TYPE", spelling.type}, {"TEST", spelling.test}, {"DERIVED", spelling.derived}}));
  std::string problem = absl::StrCat("plan: walk(n", nodes - 1, ")\nobjects: {Node: [",
                                     Nodes(nodes), "]}\nstate:\n  at: n0\n  link:");
  for (int i = 1; i < nodes; ++i) {
    absl::StrAppend(&problem, "\n    n", i - 1, ": {n", i, ": ", spelling.value, "}");
  }
  Answer answer = Solve(program, problem);
  EXPECT_EQ(answer.steps.size(), nodes - 1);
  return answer;
}

TEST(SparseTables, NarrowAWalkHoweverItIsSpelled) {
  for (const Spelling& spelling : kSpellings) {
    SCOPED_TRACE(absl::StrCat(spelling.type, ": ", spelling.test, ", ", spelling.derived));
    ExpectLinear(100, [&](int nodes) { return Walk(spelling, nodes); });
  }
  ExpectLinear(1000, [](int nodes) { return Walk(kSpellings[0], nodes); });
}

TEST(SparseTables, ListEveryMemberWhenTheDefaultPassesOrAKeyIsNull) {
  const auto program = ProgramFrom(absl::StrReplaceAll(
      kWalk, {{"TYPE", "float"}, {"TEST", "is_open(at, n)"}, {"DERIVED", "link[a, b] >= least"}}));
  const std::string start = "plan: walk(c)\nobjects: {Node: [a, b, c]}\n";
  EXPECT_EQ(StepsOf(Solve(program, start + "state: {at: a, least: 0}")), "go(b), go(c)");
  EXPECT_EQ(Solve(program, start + "state: {at: a}").outcome, Outcome::kNoPlan);
  EXPECT_EQ(Solve(program, start).outcome, Outcome::kError);
}

}  // namespace
}  // namespace htn
