// Calls that are kept out of an agent's plans because they have failed.
#include <gmock/gmock.h>

#include "tests/client/runner/game.h"

namespace htn::client {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

constexpr const char* kWall = R"(domain: wall
types: {Door: object}
state: {steady: bool = true}
actions:
  open(Door d): {}
  knock: {}
  climb: {}
  stand: {while: steady}
  wait: {timeout: 2}
tasks:
  enter:
    - {method: door, with: Door d, do: open(d)}
    - {method: wall, do: climb}
)";

class BarsTest : public GameTest {
 protected:
  BarsTest()
      : GameTest(FilesOf(kWall), {.first_backoff = Seconds(2), .longest_backoff = Seconds(8)}) {}

  static StepStatus AlwaysFail(const ActiveStep&) { return StepStatus::kFailed; }
};
HTN_PLAY_IN(kEveryMode, BarsTest);

// The agent stands idle for 2, 4, 8 and 8 ticks, and after the success for 2 again.
TEST_P(BarsTest, DoubleUpToTheLimitAndEndWithASuccess) {
  behave["knock"] = [this](const ActiveStep&) {
    return starts.size() == 5 ? StepStatus::kSucceeded : StepStatus::kFailed;
  };
  runner.AddAgent("knock", {.repeat = true});
  Play(32);
  EXPECT_THAT(start_times, ElementsAre(0, 3, 8, 17, 26, 27, 30));
}

TEST_P(BarsTest, AreForOneCallSoAnotherBindingIsTakenAndKept) {
  const Symbol front = runner.AddObject("Door", "front");
  runner.AddObject("Door", "back");
  behave["open"] = [&](const ActiveStep& step) {
    return step.Get<Symbol>(0) == front ? StepStatus::kFailed : StepStatus::kRunning;
  };
  runner.AddAgent("enter");
  Play(10);
  EXPECT_THAT(starts, ElementsAre("open(front)", "open(back)"));
  EXPECT_THAT(start_times, ElementsAre(0, 1));
  EXPECT_THAT(stops, IsEmpty());
}

TEST_P(BarsTest, AHigherMethodTakesOverWhenOneEnds) {
  runner.AddObject("Door", "front");
  behave["open"] = AlwaysFail;
  ticks["climb"] = kForever;
  runner.AddAgent("enter");
  Play(4);
  EXPECT_THAT(starts, ElementsAre("open(front)", "climb", "open(front)"));
  EXPECT_THAT(start_times, ElementsAre(0, 1, 3));
}

TEST_P(BarsTest, AreForOneAgent) {
  const AgentId clumsy = runner.AddAgent("knock", {.repeat = true});
  const AgentId deft = runner.AddAgent("knock", {.repeat = true});
  behave["knock"] = [&](const ActiveStep& step) {
    return step.agent == clumsy ? StepStatus::kFailed : StepStatus::kSucceeded;
  };
  Play(2);
  EXPECT_EQ(runner.activity(clumsy), Activity::kStalled);
  EXPECT_EQ(successes_of[deft].size(), 2);
}

TEST_P(BarsTest, ATimeoutCausesOne) {
  ticks["wait"] = kForever;
  runner.AddAgent("wait");
  Play(6);
  EXPECT_THAT(start_times, ElementsAre(0, 5));
}

TEST_P(BarsTest, ABrokenWhileCausesNone) {
  ticks["stand"] = kForever;
  const AgentId agent = runner.AddAgent("stand");
  for (int tick = 0; tick < 8; ++tick) {
    runner.Set(agent, Bool("steady"), tick % 2 == 0);
    Play(1);
  }
  EXPECT_THAT(start_times, ElementsAre(0, 2, 4, 6));
}

TEST_P(BarsTest, ANewObjectWithTheSameIdIsNotBarred) {
  const Symbol door = runner.AddObject("Door", "front");
  behave["open"] = AlwaysFail;
  ticks["climb"] = kForever;
  runner.AddAgent("enter");
  Play(1);
  runner.RemoveObject(door);
  runner.AddObject("Door", "front");
  Play(1);
  EXPECT_THAT(starts, ElementsAre("open(front)", "open(front)"));
}

TEST_P(BarsTest, NoBackoffBarsNothing) {
  Game game(FilesOf(kWall), GetParam().With({.first_backoff = Seconds(0)}), GetParam().Planner());
  game.behave["knock"] = AlwaysFail;
  game.runner.AddAgent("knock");
  game.Play(3);
  EXPECT_THAT(game.start_times, ElementsAre(0, 1, 2));
}

}  // namespace
}  // namespace htn::client
