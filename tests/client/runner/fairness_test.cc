// Long searches, and the budgets that hold them in.
#include <gmock/gmock.h>

#include "tests/client/runner/runaways.h"

namespace htn::client {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class FairnessTest : public testing::TestWithParam<Mode> {};
HTN_PLAY_IN(kEveryMode, FairnessTest);

TEST_P(FairnessTest, AGuardReactsWithinTwoTicksAmongRunaways) {
  Game game(RulesFiles(), GetParam().With(), GetParam().Planner());
  PlayAmongRunaways(game, game.link ? kMostStepsOfReply : 1'010'000);
  if (game.link) {
    EXPECT_EQ(game.link->streams_opened, 1);
  }
}

TEST_P(FairnessTest, EverySearchHasTheRunnersBudget) {
  Game game(RulesFiles(), GetParam().With({.budget = {.steps = 100'000}}), GetParam().Planner());
  const AgentId runaway = game.runner.AddAgent("brood");
  game.runner.AddAgent("work");
  game.Play(5);
  EXPECT_THAT(game.outcomes, testing::UnorderedElementsAre(Outcome::kBudgetExhausted,
                                                           Outcome::kFound, Outcome::kKept));
  EXPECT_EQ(game.runner.activity(runaway), Activity::kStalled);
  EXPECT_GE(game.runner.search_steps(), 100'000);
  EXPECT_LT(game.runner.search_steps(), 250'000);  // It has had its first tries too.
}

TEST_P(FairnessTest, TheBudgetOfDepthIsKeptToo) {
  Game game(RulesFiles(), GetParam().With({.budget = {.depth = 10}}), GetParam().Planner());
  game.runner.AddAgent("ponder(20)");
  game.Sync();
  EXPECT_THAT(game.outcomes, ElementsAre(Outcome::kBudgetExhausted));
}

TEST_P(FairnessTest, ABudgetThatIsNotPositiveIsAMistake) {
  Game game(RulesFiles(), GetParam().With({.budget = {.steps = 0}}), GetParam().Planner());
  EXPECT_THAT(game.Mistake(), HasSubstr("RunnerOptions::budget"));
}

TEST_P(FairnessTest, SyncTellsOfNewPlansInTheAgentsOrderHoweverLongTheirSearches) {
  Game game(RulesFiles(), GetParam().With({.budget = {.steps = 3'000'000}}), GetParam().Planner());
  game.runner.AddObject("Mob", "orc");
  game.runner.BindSensed<bool, 1>("in_sight", [](AgentId, Symbol) { return true; });
  for (const char* task : {"brood", "watch", "work"}) game.runner.AddAgent(task);
  game.Sync();
  EXPECT_THAT(game.history, ElementsAre("0 #0 plan", "0 #1 plan shoot(orc)", "0 #2 plan work"));
}

TEST(TickBudgetTest, ASmallOneIsKeptAndALongSearchStillEnds) {
  for (const bool cooperative : {false, true}) {
    Game game(RulesFiles(), {.cooperative = cooperative, .budget = {.steps = 200'000}},
              EmbeddedPlanner(20'000));
    for (int i = 0; i < 3; ++i) game.runner.AddAgent("brood");
    for (int tick = 0; tick < 40; ++tick) {
      const std::int64_t before = game.runner.search_steps();
      game.Rush(1);
      EXPECT_LE(game.runner.search_steps() - before, 21'000);
    }
    EXPECT_EQ(game.outcomes, std::vector(3, Outcome::kBudgetExhausted));
  }
}

}  // namespace
}  // namespace htn::client
