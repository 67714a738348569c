// Methods that have a `weight`.
#include <gmock/gmock.h>

#include <algorithm>
#include <set>

#include "tests/client/runner/game.h"

namespace htn::client {
namespace {

constexpr const char* kDice = R"(domain: dice
state: {noise: int}
actions: {rare: {}, odd: {}, usual: {}}
tasks:
  roll:
    - {method: rare, weight: 1, when: noise >= 0, do: rare}
    - {method: odd, weight: 2, do: odd}
    - {method: usual, weight: 7, do: usual}
  dither:
    - {method: act, weight: 1, do: odd}
    - {method: idle, weight: 3}
  gamble:
    - {method: lap, do: "roll, pause, gamble"}
)";

class DrawsTest : public GameTest {
 protected:
  DrawsTest() : GameTest(FilesOf(kDice)) {}

  // Each margin is four standard deviations.
  void ExpectTheWeights() {
    Play(1000);
    ASSERT_EQ(successes.size(), 1000);
    EXPECT_NEAR(std::ranges::count(successes, "rare"), 100, 38);
    EXPECT_NEAR(std::ranges::count(successes, "odd"), 200, 51);
    EXPECT_NEAR(std::ranges::count(successes, "usual"), 700, 58);
    int repeats = 0;
    for (std::size_t i = 1; i < successes.size(); ++i) repeats += successes[i] == successes[i - 1];
    EXPECT_NEAR(repeats, 540, 80);
  }
};
HTN_PLAY_IN(kEveryMode, DrawsTest);

TEST_P(DrawsTest, ARepeatingAgentFollowsTheWeights) {
  runner.AddAgent("roll", {.repeat = true});
  ExpectTheWeights();
}

TEST_P(DrawsTest, ALoopThroughAPauseFollowsTheWeights) {
  runner.AddAgent("gamble", {.seed = 0});
  ExpectTheWeights();
}

TEST_P(DrawsTest, AnAgentThatDrawsAMethodWithoutStepsDrawsAgainInTheNextTick) {
  runner.AddAgent("dither", {.repeat = true});
  Play(1000);
  EXPECT_NEAR(successes.size(), 250, 55);
}

TEST_P(DrawsTest, AgentsDifferUnlessTheyHaveTheSameSeed) {
  for (int i = 0; i < 10; ++i) runner.AddAgent("roll", {.repeat = true});
  const AgentId twin = runner.AddAgent("roll", {.repeat = true, .seed = 5});
  const AgentId other_twin = runner.AddAgent("roll", {.repeat = true, .seed = 5});
  Play(40);
  std::set<Lines> histories;
  for (const auto& [agent, steps] : successes_of) histories.insert(steps);
  EXPECT_EQ(histories.size(), 11);
  EXPECT_EQ(successes_of[twin], successes_of[other_twin]);
}

TEST_P(DrawsTest, AnAgentDiffersFromTheOneWhosePlaceItTakes) {
  const AgentId first = runner.AddAgent("roll", {.repeat = true});
  Play(40);
  runner.RemoveAgent(first);
  Sync();
  const AgentId heir = runner.AddAgent("roll", {.repeat = true});
  Play(40);
  ASSERT_EQ(heir.index, first.index);
  EXPECT_NE(successes_of[heir], successes_of[first]);
}

TEST_P(DrawsTest, JudgingAPlanDoesNotDrawAgain) {
  ticks = {{"rare", kForever}, {"odd", kForever}, {"usual", kForever}};
  for (int i = 0; i < 10; ++i) runner.AddAgent("roll", {.repeat = true});
  for (int tick = 0; tick < 20; ++tick) {
    for (const AgentId agent : runner.agents()) runner.Set(agent, Int("noise"), tick);
    Play(1);
  }
  EXPECT_EQ(starts.size(), 10);
}

TEST_P(DrawsTest, TheSameSeedsGiveTheSameDrawsHoweverTheMatchIsPlayed) {
  Game plain(FilesOf(kDice));
  const AgentId agent = plain.runner.AddAgent("gamble");
  plain.Rush(30);
  runner.AddAgent("gamble");
  if (link) link->delay = 1;
  while (successes.size() < 30 && now < 500) {
    if (link && now % 7 == 0) link->Lose();
    Rush(1);
  }
  EXPECT_EQ(successes, plain.successes_of[agent]);
}

}  // namespace
}  // namespace htn::client
