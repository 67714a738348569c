// Agents that go on while the planner's replies are held back.
#include <gmock/gmock.h>

#include <algorithm>
#include <random>

#include "tests/client/runner/game.h"

namespace htn::client {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::Not;

class LateReplyTest : public GameTest {
 protected:
  LateReplyTest() : GameTest(FilesOf(kYard)) {}
};
HTN_PLAY_IN(kRemoteModes, LateReplyTest);

TEST_P(LateReplyTest, GoesOnWhileAReplyIsInFlight) {
  runner.AddAgent("chores");
  Sync();
  HoldReplies(true);
  Rush(4);
  EXPECT_EQ(successes.size(), 4);
  EXPECT_EQ(runner.Sync(Seconds(0)).code(), absl::StatusCode::kDeadlineExceeded);
}

TEST_P(LateReplyTest, ALatePlanCountsTheStepsDoneMeanwhile) {
  ticks["tally(1)"] = 3;
  ticks["tally(2)"] = kForever;
  const AgentId agent = runner.AddAgent("stroll");
  Sync();
  Rush(1);
  HoldReplies(true);
  runner.Set(agent, Bool("alarm"), true);
  Rush(3);
  HoldReplies(false);
  Play(2);
  EXPECT_THAT(successes, ElementsAre("tally(1)", "hide"));
  EXPECT_THAT(stops, ElementsAre("tally(2) replaced"));
}

TEST_P(LateReplyTest, ALatePlanThatWouldRepeatATaskIsDeclined) {
  ticks["tally(4)"] = 3;
  const AgentId agent = runner.AddAgent("chores, tally(9)");
  Play(3);
  Rush(1);
  HoldReplies(true);
  runner.Set(agent, Bool("alarm"), true);
  Rush(2);
  HoldReplies(false);
  Play(3);
  EXPECT_THAT(successes, ElementsAre("tally(1)", "tally(2)", "tally(3)", "tally(4)", "tally(9)"));
  EXPECT_THAT(reasons, ElementsAre(Reason::kNone, Reason::kDone));
}

TEST_P(LateReplyTest, AFastAgentCannotOutrunEveryReply) {
  std::string tasks = "tally(0)";
  for (int i = 1; i < 100; ++i) tasks += ", tally(" + std::to_string(i) + ")";
  const AgentId agent = runner.AddAgent(tasks);
  Play(1);
  link->delay = 2;
  runner.SetTasks(agent, "hide");
  Rush(12);
  EXPECT_EQ(successes.back(), "hide");
  EXPECT_THAT(successes, Not(Contains("tally(6)")));
}

TEST_P(LateReplyTest, DoesNotStartAStepWhoseWhenHasBroken) {
  const AgentId agent = runner.AddAgent("hide, spend");
  runner.Set(agent, Int("count"), 1);
  Sync();
  HoldReplies(true);
  runner.Set(agent, Int("count"), 0);
  Rush(3);
  EXPECT_THAT(starts, ElementsAre("hide"));
  HoldReplies(false);
  Sync();
  EXPECT_EQ(runner.activity(agent), Activity::kStalled);
  runner.Set(agent, Int("count"), 1);
  Play(2);
  EXPECT_THAT(starts, ElementsAre("hide", "spend"));
}

TEST_P(LateReplyTest, ARemovedAgentIsStoppedAndItsLateReplyReachesNobody) {
  ticks["stand"] = kForever;
  const AgentId gone = runner.AddAgent("stand");
  Sync();
  Rush(1);
  HoldReplies(true);
  runner.SetTasks(gone, "chores");
  Rush(1);
  runner.RemoveAgent(gone);
  Rush(1);
  const AgentId heir = runner.AddAgent("hide");
  EXPECT_EQ(heir.index, gone.index);
  HoldReplies(false);
  Play(2);
  EXPECT_THAT(stops, ElementsAre("stand removed"));
  EXPECT_THAT(starts, ElementsAre("stand", "hide"));
  runner.Set(gone, Int("count"), 1);
  EXPECT_EQ(Mistake(), "agent 0 does not exist");
}

TEST_P(LateReplyTest, PollsThatComeFasterThanRepliesStarveNoDecision) {
  runner.AddObject("Thing", "log");
  runner.BindSensed<double, 1>("far", [](AgentId, Symbol) { return 1.0; });
  link->delay = 3;
  const AgentId agent = runner.AddAgent("halves, fetch_nearest");
  Rush(30);
  EXPECT_EQ(runner.activity(agent), Activity::kDone);
}

// The alarm leaves before the method has begun, and its reply arrives at any time after that.
TEST_P(LateReplyTest, OnAbortRunsHoweverLateTheReply) {
  for (int lateness = 1; lateness < 8; ++lateness) {
    SCOPED_TRACE(lateness);
    Game game(FilesOf(kYard), GetParam().With(), GetParam().Planner());
    game.ticks = {{"tally", 2}, {"claim", 2}, {"carry", kForever}};
    const Symbol log = game.runner.AddObject("Thing", "log");
    const AgentId agent = game.runner.AddAgent("tally(1), fetch");
    game.Sync();
    game.Rush(1);
    game.runner.Set(agent, game.Bool("alarm"), true);
    game.link->delay = lateness;
    game.Rush(40);
    const auto count = [&](const char* step) { return std::ranges::count(game.starts, step); };
    EXPECT_EQ(count("claim(log)"), 1);
    EXPECT_EQ(count("release(log)"), 1);
    EXPECT_EQ(count("tally(1)"), 1);
    EXPECT_EQ(game.successes.back(), "hide");
    EXPECT_FALSE(game.runner.GetWorld(game.runner.FindTable<bool, 1>("taken")(log)));
  }
}

TEST(EmbeddedTest, ALongSearchIsSpreadOverTicks) {
  Game game(FilesOf(kYard), {}, EmbeddedPlanner(1));
  for (int i = 0; i < 50; ++i) game.runner.AddAgent("chores");
  game.Rush(3);
  EXPECT_LE(game.reasons.size(), 3);
  game.Play(4);
  EXPECT_EQ(game.successes.size(), 200);
}

// Replies come at random, steps fail at random, and now and then a new version loses the match.
void PlayAtRandom(unsigned seed) {
  std::mt19937 random(seed);
  const Mode mode{.is_remote = seed % 4 != 0, .is_cooperative = seed % 3 == 0};
  Game game(FilesOf(kYard), mode.With({.first_backoff = Seconds(seed % 5 == 0 ? 1 : 0)}),
            mode.Planner());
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

  const auto rush = [&] {
    game.HoldReplies(random() % 3 != 0);
    game.Rush(1);
  };
  for (int tick = 0; tick < 100; ++tick) {
    runner.Set(agents[random() % agents.size()], game.Bool("alarm"), random() % 3 == 0);
    runner.SetWorld(game.Bool("rush"), random() % 10 == 0);
    if (random() % 25 == 0) {
      EXPECT_EQ(runner.UpdateDomain(FilesOf(kYard + std::string(tick, '\n'))), absl::OkStatus());
    }
    rush();
  }
  const auto is_done = [&](AgentId agent) { return runner.activity(agent) == Activity::kDone; };
  while (game.now < 1600 && !std::ranges::all_of(runner.agents(), is_done)) rush();
  for (int tick = 0; tick < 20; ++tick) rush();  // Late replies must start nothing again.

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
