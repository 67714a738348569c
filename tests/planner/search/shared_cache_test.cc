// One cache and one program between threads, chiefly for ThreadSanitizer.
#include <thread>
#include <vector>

#include "absl/strings/str_cat.h"
#include "htn/planner.h"
#include "tests/planner/search/support.h"

namespace htn {
namespace {

constexpr const char* kLock = R"(
state: {code: int, secret: int, left: int}
actions:
  turn(int digit): {effect: "code = 2 * code + digit, left -= 1"}
  open: {when: code == secret}
  knock: {}
tasks:
  dial:
    - {method: done, when: left == 0}
    - {method: zero, when: left > 0, do: "turn(0), dial"}
    - {method: one, when: left > 0, do: "turn(1), dial"}
  crack: [{method: only, do: "dial, open"}]
)";

// Each thread asks for the same problems, in an order of its own.
PlanCache::Stats PlanInThreads(std::int64_t cache_bytes) {
  constexpr int kProblems = 60;
  std::vector<std::string> problems;
  std::vector<std::string> expected;
  const auto reference = ProgramFrom(kLock);
  for (int i = 0; i < kProblems; ++i) {
    problems.push_back(absl::StrCat("plan: ", i % 2 == 0 ? "knock, crack" : "crack, knock",
                                    "\nstate: {left: 10, secret: ", 1000 + i / 2, "}"));
    expected.push_back(StepsOf(Solve(reference, problems.back())));
  }

  const auto program = ProgramFrom(kLock);  // The threads are the first to use it.
  PlanCache cache(cache_bytes);
  std::vector<std::jthread> threads;
  for (const int stride : {1, 7, 11, 13}) {
    threads.emplace_back([&, stride] {
      for (int turn = 0; turn < 2 * kProblems; ++turn) {
        const int i = turn * stride % kProblems;
        EXPECT_EQ(StepsOf(Solve(program, problems[i], {.cache = &cache})), expected[i]);
        EXPECT_LE(cache.stats().bytes, cache_bytes);
      }
    });
  }
  threads.clear();
  return cache.stats();
}

TEST(SharedCache, AnswersAsASearchWould) {
  const PlanCache::Stats stats = PlanInThreads(64 << 20);
  EXPECT_GT(stats.hits, 0);
  EXPECT_GT(stats.subtask_hits, 0);
}

TEST(SharedCache, EvictsWhileOthersRead) { EXPECT_GT(PlanInThreads(32 << 10).evictions, 0); }

}  // namespace
}  // namespace htn
