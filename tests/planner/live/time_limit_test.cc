// Ticks that are stopped, as a time limit does, while a search runs away.
#include "tests/planner/live/game.h"

namespace htn {
namespace {

class StoppedTicks : public testing::TestWithParam<bool> {
 protected:
  std::string PlayFor(std::int64_t steps) {
    EXPECT_EQ(game.Start(), absl::OkStatus());
    if (!game.match.Advance(steps, game)) game.match.Stop(game);
    return game.News();
  }

  Game game{{.cooperative = GetParam(), .budget = {.steps = std::int64_t{1} << 50}}};
};

INSTANTIATE_TEST_SUITE_P(Cooperative, StoppedTicks, testing::Bool(),
                         testing::PrintToStringParamName());

TEST_P(StoppedTicks, ARunawayHoldsUpNobodyAndIsOutOfBudgetInTheEnd) {
  game.Add(1, "day");
  game.Add(2, "grind(60)");
  game.Add(3, "day");
  EXPECT_EQ(PlayFor(200'000), "1: walk, work; 3: walk, work");
  EXPECT_TRUE(game.match.unsettled());
  game.Set(3, "tired: true");
  EXPECT_EQ(PlayFor(200'000), "2: budget_exhausted; 3: rest");
  EXPECT_EQ(PlayFor(200'000), "");
  EXPECT_FALSE(game.match.unsettled());
}

// The limit is less than the runaway's first try takes, and something that it reads keeps changing.
TEST_P(StoppedTicks, AShortLimitStarvesNoAgentAfterARunaway) {
  game.Add(1, "grind(60)");
  game.Add(2, "day");
  game.Add(3, "day");
  for (int round = 0; round < 6; ++round) {
    const std::string order = absl::StrCat("pay(", round, ")");
    for (const AgentId agent : {2, 3}) game.SetTasks(agent, order);
    for (int tick = 0; tick < 3; ++tick) {
      game.Set(1, absl::StrCat("coins: ", round * 3 + tick));
      PlayFor(10'000);
    }
    for (const AgentId agent : {2, 3}) {
      EXPECT_EQ(StepsOf(game.answers[agent]), order);
    }
  }
}

TEST_P(StoppedTicks, TheAgentsThatAreLeftOutGoFirstInTheNextTick) {
  constexpr AgentId kCrowd = 100;
  for (AgentId id = 0; id < kCrowd; ++id) game.Add(id, "day");
  PlayFor(3000);
  EXPECT_LT(game.answers.size(), kCrowd / 2);
  EXPECT_TRUE(game.match.unsettled());
  for (int tick = 0; tick < 20; ++tick) {
    for (AgentId id = 0; id < kCrowd; ++id)
      game.Set(id, tick % 2 == 0 ? "tired: true" : "tired: false");
    PlayFor(3000);
  }
  EXPECT_EQ(game.answers.size(), kCrowd);
}

}  // namespace
}  // namespace htn
