// Callbacks that throw.
#include <gmock/gmock.h>

#include <stdexcept>
#include <utility>

#include "tests/client/runner/game.h"

namespace htn::client {
namespace {

using testing::Contains;
using testing::ElementsAre;

class ThrowingTest : public GameTest {
 protected:
  ThrowingTest() : GameTest(FilesOf(kYard)) {}

  void ThrowOnce() {
    if (!std::exchange(has_thrown_, true)) throw std::runtime_error("from the game");
  }

  // Adds a bystander and plays on. One call must throw, and the bystander must lose no tick by it.
  void ExpectOneThrow() {
    const AgentId bystander = runner.AddAgent("tally(0)", {.repeat = true});
    int throws = 0;
    const auto call = [&](const auto& turn) {
      try {
        EXPECT_EQ(turn(), absl::OkStatus());
      } catch (const std::runtime_error& error) {
        EXPECT_STREQ(error.what(), "from the game");
        ++throws;
      }
    };
    for (int tick = 0; tick < 6; ++tick, ++now) {
      call([this] { return runner.Sync(); });
      call([this] { return runner.Tick(tick_time); });
    }
    EXPECT_EQ(throws, 1);
    EXPECT_EQ(successes_of[bystander].size(), 6);
  }

 private:
  bool has_thrown_ = false;
};
HTN_PLAY_IN(kEveryMode, ThrowingTest);

TEST_P(ThrowingTest, AnActionThatThrowsFailsItsStep) {
  behave["carry"] = [this](const ActiveStep&) {
    ThrowOnce();
    return StepStatus::kSucceeded;
  };
  runner.AddObject("Thing", "log");
  const AgentId agent = runner.AddAgent("carry(log)");
  ExpectOneThrow();
  EXPECT_THAT(reasons, Contains(Reason::kStepFailed));
  EXPECT_EQ(runner.Get(agent, Int("count")), 1);
}

TEST_P(ThrowingTest, AStopHookThatThrowsHasStoppedItsStep) {
  int hooks = 0;
  runner.BindAction(
      "stand", [](const ActiveStep&) { return StepStatus::kRunning; },
      [&](const ActiveStep&, StopCause) {
        ++hooks;
        ThrowOnce();
      });
  const AgentId agent = runner.AddAgent("stand");
  Play(1);
  runner.SetTasks(agent, "hide");
  ExpectOneThrow();
  EXPECT_EQ(hooks, 1);
  EXPECT_THAT(successes_of[agent], ElementsAre("hide"));
}

TEST_P(ThrowingTest, ASensorThatThrowsForADecisionIsAskedAgain) {
  runner.BindSensed<double, 1>("far", [this](AgentId, Symbol) {
    ThrowOnce();
    return 1.0;
  });
  runner.AddObject("Thing", "log");
  const AgentId agent = runner.AddAgent("fetch_nearest");
  ExpectOneThrow();
  EXPECT_THAT(successes_of[agent], ElementsAre("carry(log)"));
}

TEST_P(ThrowingTest, ASensorThatThrowsInAPollIsAskedAgain) {
  ticks["creep"] = 4;
  runner.BindSensed<bool>("clear", [this](AgentId) {
    if (now > 0) ThrowOnce();
    return true;
  });
  const AgentId agent = runner.AddAgent("creep");
  ExpectOneThrow();
  EXPECT_THAT(successes_of[agent], ElementsAre("creep"));
}

TEST_P(ThrowingTest, AnObserverThatThrowsStillHearsOfTheOthers) {
  std::vector<std::uint32_t> heard;
  runner.OnPlanChange([&](const PlanChange& change) {
    if (now == 0 && change.reason != Reason::kDone) heard.push_back(change.agent.index);
    ThrowOnce();
  });
  const AgentId agent = runner.AddAgent("hide");
  ExpectOneThrow();
  EXPECT_THAT(heard, ElementsAre(0, 1));
  EXPECT_THAT(successes_of[agent], ElementsAre("hide"));
}

}  // namespace
}  // namespace htn::client
