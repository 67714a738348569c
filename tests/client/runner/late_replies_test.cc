// Agents that go on while the planner's replies are held back.
#include <gmock/gmock.h>

#include <algorithm>
#include <random>

#include "tests/client/runner/game.h"

namespace htn::client {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Not;

class LateReplyTest : public testing::Test, public Game {
 protected:
  LateReplyTest() : Game(FilesOf(kYard)) {}
};

TEST_F(LateReplyTest, GoesOnWhileAReplyIsInFlight) {
  runner.AddAgent("chores");
  Sync();
  HoldReplies(true);
  Rush(4);
  EXPECT_EQ(successes.size(), 4);
  EXPECT_EQ(runner.Sync(Seconds(0)).code(), absl::StatusCode::kDeadlineExceeded);
}

TEST_F(LateReplyTest, ALatePlanCountsTheStepsDoneMeanwhile) {
  ticks["tally(1)"] = 2;
  ticks["tally(2)"] = kForever;
  const AgentId agent = runner.AddAgent("stroll");
  Sync();
  HoldReplies(true);
  runner.Set(agent, Bool("alarm"), true);
  Rush(3);
  HoldReplies(false);
  Play(2);
  EXPECT_THAT(successes, ElementsAre("tally(1)", "hide"));
  EXPECT_THAT(stops, ElementsAre("tally(2) replaced"));
}

TEST_F(LateReplyTest, ALatePlanThatWouldRepeatATaskIsDeclined) {
  ticks["tally(4)"] = 2;
  const AgentId agent = runner.AddAgent("chores, tally(9)");
  Play(3);
  HoldReplies(true);
  runner.Set(agent, Bool("alarm"), true);
  Rush(2);
  HoldReplies(false);
  Play(3);
  EXPECT_THAT(successes, ElementsAre("tally(1)", "tally(2)", "tally(3)", "tally(4)", "tally(9)"));
  EXPECT_THAT(reasons, ElementsAre(Reason::kNone, Reason::kDone));
}

TEST_F(LateReplyTest, AFastAgentCannotOutrunEveryReply) {
  std::string tasks = "tally(0)";
  for (int i = 1; i < 100; ++i) tasks += ", tally(" + std::to_string(i) + ")";
  const AgentId agent = runner.AddAgent(tasks);
  Play(1);
  link->is_open = [this] { return now % 3 == 0; };
  runner.SetTasks(agent, "hide");
  Rush(12);
  EXPECT_EQ(successes.back(), "hide");
  EXPECT_THAT(successes, Not(Contains("tally(6)")));
}

TEST(EmbeddedTest, ALongSearchIsSpreadOverTicks) {
  Game game(FilesOf(kYard), {}, EmbeddedPlanner(1));
  for (int i = 0; i < 50; ++i) game.runner.AddAgent("chores");
  game.Rush(3);
  EXPECT_THAT(game.starts, IsEmpty());
  game.Play(4);
  EXPECT_EQ(game.successes.size(), 200);
}

// Replies come at random, steps fail at random, and now and then a new version loses the match.
void PlayAtRandom(unsigned seed) {
  std::mt19937 random(seed);
  Game game(FilesOf(kYard), {.cooperative = seed % 2 == 0, .first_backoff = Seconds(0)});
  Runner& runner = game.runner;
  for (const char* action : {"hide", "creep", "claim", "carry", "release", "work", "rest"}) {
    game.behave[action] = [&](const ActiveStep&) {
      return random() % 10 == 0 ? StepStatus::kFailed : static_cast<StepStatus>(random() % 2);
    };
  }
  runner.BindSensed<double, 1>("far", [&](AgentId, Symbol) { return random() % 5 * 1.0; });
  runner.BindSensed<bool>("clear", [&](AgentId) { return random() % 8 != 0; });
  const std::vector<Symbol> things = {runner.AddObject("Thing", "t"),
                                      runner.AddObject("Thing", "u")};
  for (const char* hand : {"a", "b", "c", "d"}) runner.AddObject("Hand", hand);
  runner.SetWorld(game.Int("total"), 3);
  std::vector<AgentId> agents(4);
  for (AgentId& agent : agents) {
    agent = runner.AddAgent("tally(11), fetch, tally(12), halves, fetch_nearest, creep, tally(13)");
  }
  const AgentId team = runner.AddAgent("shift");

  game.link->is_open = [&] { return random() % 3 == 0; };
  for (int tick = 0; tick < 100; ++tick) {
    runner.Set(agents[random() % agents.size()], game.Bool("alarm"), random() % 3 == 0);
    runner.SetWorld(game.Bool("rush"), random() % 10 == 0);
    if (random() % 25 == 0) {
      EXPECT_EQ(runner.UpdateDomain(FilesOf(kYard + std::string(tick, '\n'))), absl::OkStatus());
    }
    game.Rush(1);
  }
  game.Rush(1500);

  for (const AgentId agent : agents) {
    EXPECT_EQ(runner.activity(agent), Activity::kDone);
    Lines requested = game.successes_of[agent];
    std::erase_if(requested, [](const std::string& step) {
      return !step.starts_with("tally(1") || step == "tally(1)";
    });
    EXPECT_THAT(requested, ElementsAre("tally(11)", "tally(12)", "tally(13)"));
  }
  EXPECT_EQ(runner.activity(team), Activity::kDone);
  const auto is_work = [](const std::string& step) { return step.starts_with("work"); };
  EXPECT_EQ(std::ranges::count_if(game.successes, is_work), 4);
  for (const Symbol thing : things) {
    EXPECT_FALSE(runner.GetWorld(runner.FindTable<bool, 1>("taken")(thing)));
  }
}

TEST(RandomTimingTest, EveryTaskIsDoneOnceAndNoReservationIsLeft) {
  for (unsigned seed = 0; seed < 100 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    PlayAtRandom(seed);
  }
}

}  // namespace
}  // namespace htn::client
