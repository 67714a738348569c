// Remembered failures and cached subtasks, at their real thresholds.
#include <string>

#include "absl/strings/str_cat.h"
#include "htn/planner.h"
#include "tests/planner/search/support.h"

namespace htn {
namespace {

constexpr const char* kMaze = R"yaml(
state: {x: int, y: int}
actions:
  step(int dx, int dy):
    when: 0 <= x + dx < 12 and 0 <= y + dy < 12
    effect: x += dx, y += dy
  leave(int gx, int gy): {when: x == gx and y == gy}
tasks:
  roam(int gx, int gy):
    - {method: out, do: 'leave(gx, gy)'}
    - {method: east, do: 'step(1, 0), roam(gx, gy)'}
    - {method: north, do: 'step(0, 1), roam(gx, gy)'}
    - {method: west, do: 'step(-1, 0), roam(gx, gy)'}
    - {method: south, do: 'step(0, -1), roam(gx, gy)'}
  escape:
    - {method: nowhere, do: 'roam(20, 20)'}
    - {method: nearby, do: 'roam(2, 0)'}
)yaml";

TEST(Failures, AreRememberedOnAMapWithCycles) {
  const auto program = ProgramFrom(kMaze);
  EXPECT_EQ(Solve(program, "plan: roam(20, 20)").outcome, Outcome::kNoPlan);
  EXPECT_EQ(StepsOf(Solve(program, "plan: escape")), "step(1, 0), step(1, 0), leave(2, 0)");
  const Answer explained = Solve(program, "plan: escape", {.explain = true});
  EXPECT_THAT(explained.explanation->chosen_methods, testing::Contains("escape.nearby"));
  EXPECT_EQ(Solve(program, "plan: escape", {.running = true}).steps.size(), 3);
}

constexpr const char* kSafe = R"(
state: {code: int, secret: int, left: int, mood: int}
actions:
  turn(int digit): {effect: "code = 2 * code + digit, left -= 1"}
  open: {when: code % 100000 == secret}
  wave: {effect: mood += 1}
tasks:
  dial:
    - {method: done, when: left == 0}
    - {method: zero, when: left > 0, do: "turn(0), dial"}
    - {method: one, when: left > 0, do: "turn(1), dial"}
  crack: [{method: only, do: "dial, open"}]
  heist: [{method: only, do: "wave, crack"}]
  audit: [{method: only, do: "crack, wave, wave"}]
)";

// Returns how many subtasks the cache answered.
std::int64_t HitsFor(const std::shared_ptr<const Program>& program, PlanCache& cache,
                     const std::string& problem, Budget budget = {}) {
  const Answer alone = Solve(program, problem, {.budget = budget});
  const std::int64_t before = cache.stats().subtask_hits;
  const Answer cached = Solve(program, problem, {.budget = budget, .cache = &cache});
  EXPECT_FALSE(cached.cached);
  EXPECT_EQ(cached.outcome, alone.outcome);
  EXPECT_EQ(StepsOf(cached), StepsOf(alone));
  EXPECT_EQ(cached.search_steps, alone.search_steps);
  return cache.stats().subtask_hits - before;
}

std::string Safe(std::string_view plan, int digits, int secret, int mood = 0) {
  return absl::StrCat("plan: ", std::string(plan), "\nstate: {left: ", digits, ", secret: ", secret,
                      ", mood: ", mood, "}");
}

TEST(Subtasks, AreSharedBetweenDifferentRoots) {
  const auto program = ProgramFrom(kSafe);
  PlanCache cache(64 << 20);
  EXPECT_EQ(HitsFor(program, cache, Safe("heist", 10, 1000)), 0);
  EXPECT_EQ(HitsFor(program, cache, Safe("audit", 10, 1000, 7)), 1);
  // A failure.
  EXPECT_EQ(HitsFor(program, cache, Safe("heist", 10, 5000)), 0);
  EXPECT_EQ(HitsFor(program, cache, Safe("audit", 10, 5000)), 1);
  // A search that starts again twice.
  HitsFor(program, cache, Safe("heist", 17, 99999));
  EXPECT_GE(HitsFor(program, cache, Safe("audit", 17, 99999)), 1);
}

TEST(Subtasks, KeepTheirOtherPlansAndTheBudgets) {
  const auto program = ProgramFrom(R"(
state: {left: int, last: int}
actions:
  turn(int digit): {effect: "last = digit, left -= 1"}
  grab: {when: last == 1}
  wave: {}
tasks:
  dial:
    - {method: done, when: left == 0}
    - {method: zero, when: left > 0, do: "turn(0), dial"}
    - {method: one, when: left > 0, do: "turn(1), dial"}
)");
  PlanCache cache(256 << 20);
  const std::string state = "\nstate: {left: 60000}";  // Past several checks of headway.
  EXPECT_EQ(HitsFor(program, cache, "plan: dial, wave" + state), 0);
  EXPECT_EQ(HitsFor(program, cache, "plan: dial, grab" + state), 1);
  for (const Budget budget : {Budget{.steps = 50'000}, Budget{.depth = 50'000},
                              Budget{.bytes = 1 << 20}, Budget{.bytes = 16 << 20}}) {
    HitsFor(program, cache, "plan: wave, dial" + state, budget);
  }
}

}  // namespace
}  // namespace htn
