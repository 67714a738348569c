// `Options::plans` on random domains.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "tests/property/compare/reply.h"
#include "tests/property/generate/generate.h"
#include "tests/property/setting.h"

namespace htn::property {
namespace {

// The first, and then the others.
std::vector<Reply> RepliesOf(const Domain& domain, const Result& result) {
  std::vector<Reply> replies = {Reply(domain, result)};
  if (result.more_plans == nullptr) return replies;
  for (const Result& other : *result.more_plans) replies.emplace_back(domain, other);
  return replies;
}

// Returns how many plans there were after the first.
std::size_t CheckMorePlans(const std::shared_ptr<const Program>& program, const Problem& problem,
                           Planner& planner) {
  const Domain& domain = DomainOf(*program);
  if (!planner.Load(program, problem.world).ok()) return 0;
  const auto plan = [&](int count) {
    const Options options{.objective = problem.objective,
                          .goal = problem.goal,
                          .budget = {.steps = 200'000},
                          .plans = count};
    return RepliesOf(domain, planner.Plan(AgentOf(problem), options));
  };
  const std::vector<Reply> many = plan(8);
  const Reply alone = plan(1).front();
  const std::vector<Reply> few = plan(3);
  if (many[0].outcome == Outcome::kNeedsFacts) return 0;
  EXPECT_EQ(many[0].outcome, alone.outcome);
  EXPECT_EQ(many[0].steps, alone.steps);
  EXPECT_EQ(many[0].tasks_left, alone.tasks_left);
  EXPECT_EQ(many[0].waits, alone.waits);
  if (!many[0].message.empty() || !few[0].message.empty()) return 0;

  EXPECT_EQ(few.size(), std::min<std::size_t>(many.size(), 3));
  const double sign = problem.objective == Objective::kCheapest ? -1 : 1;
  for (std::size_t i = 1; i < many.size(); ++i) {
    EXPECT_LE(sign * (many[i].value - many[i - 1].value), 2e-9 * std::abs(many[i].value));
    if (i >= few.size()) continue;
    EXPECT_EQ(few[i].value, many[i].value);
    EXPECT_TRUE(Optimizes(problem.objective) || few[i] == many[i]);
  }
  return many.size() - 1;
}

TEST(RandomDomains, KeepTheirFirstPlanAndRankTheOthers) {
  const std::uint64_t first = Setting("HTN_FIRST_SEED", 1);
  const std::uint64_t domains = Setting("HTN_DOMAINS", 2000) / 10;
  std::size_t others = 0;
  Planner planner;
  for (std::uint64_t seed = first; seed < first + domains && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    const Trial trial = Generate(seed);
    const LoadedDomain loaded = LoadTrial(trial);
    ASSERT_NE(loaded.domain, nullptr);
    const std::shared_ptr<const Program> program = Compile(loaded.domain);
    for (const Node& node : trial.problems) {
      const absl::StatusOr<Problem> problem = ReadProblem(*loaded.domain, node);
      ASSERT_EQ(problem.status(), absl::OkStatus());
      others += CheckMorePlans(program, *problem, planner);
    }
  }
  EXPECT_GE(others, domains);
}

}  // namespace
}  // namespace htn::property
