// Carrying out steps, with the planner in lockstep.
#include <gmock/gmock.h>

#include <algorithm>

#include "client/domain_files.h"
#include "tests/client/runner/game.h"

namespace htn::client {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::IsEmpty;

class StepsTest : public testing::Test, public Game {
 protected:
  explicit StepsTest(const RunnerOptions& options = {}) : Game(FilesOf(kYard), options) {}
};

TEST(SmithTest, TwoRequestsForgeTwoSwordsAndRestartNoStep) {
  Game game(ReadDomainFiles("examples/domains/blacksmith.htn.yaml").value());
  game.ticks = {{"walk_to", 3}, {"mine_ore", 2}, {"forge", 4}};
  const AgentId smith = game.runner.AddAgent("craft_sword, craft_sword");
  game.Play(150);
  EXPECT_EQ(game.runner.Get(smith, game.Int("swords")), 2);
  EXPECT_EQ(game.runner.GetWorld(game.Int("ore_in_mine")), 8);
  EXPECT_EQ(game.starts, game.successes);
  EXPECT_THAT(game.reasons, ElementsAre(Reason::kNone, Reason::kDone));
  EXPECT_EQ(game.runner.activity(smith), Activity::kDone);
}

TEST_F(StepsTest, AppliesEffectsOnSuccessOnlyAndNeverExpectations) {
  const AgentId agent = runner.AddAgent("tally(7), hope");
  std::vector<StepStatus> script = {StepStatus::kSucceeded, StepStatus::kFailed,
                                    StepStatus::kRunning};
  behave["tally"] = [&](const ActiveStep& step) {
    EXPECT_EQ(step.Get<std::int64_t>(0), 7);
    EXPECT_EQ(runner.Get(agent, Int("count")), 0);
    const StepStatus status = script.back();
    script.pop_back();
    return status;
  };
  Play(6);
  EXPECT_THAT(starts, ElementsAre("tally(7)", "tally(7)", "hope"));
  EXPECT_EQ(runner.Get(agent, Int("count")), 1);
  EXPECT_EQ(runner.GetWorld(Int("total")), 7);
  EXPECT_THAT(reasons, Contains(Reason::kStepFailed));
  EXPECT_THAT(stops, IsEmpty());
}

TEST_F(StepsTest, StopsAStepWhoseWhileBreaksWithoutAskingThePlanner) {
  ticks["stand"] = kForever;
  const AgentId agent = runner.AddAgent("stand");
  runner.AddAgent("stand");
  Play(2);
  HoldReplies(true);
  runner.Set(agent, Bool("steady"), false);
  Rush(1);
  EXPECT_THAT(stops, ElementsAre("stand broken"));
  runner.SetWorld(Bool("rush"), true);
  Rush(1);
  EXPECT_THAT(stops, ElementsAre("stand broken", "stand broken"));
}

TEST_F(StepsTest, SensesAWhileOnEveryTick) {
  ticks["creep"] = kForever;
  runner.BindSensed<bool>("clear", [this](AgentId) { return now < 3; });
  runner.AddAgent("creep");
  Play(4);
  EXPECT_THAT(history, Contains("3 #0 creep broken"));
}

TEST_F(StepsTest, TimesAStepOutByTheGamesTime) {
  ticks["wait"] = kForever;
  runner.AddAgent("wait");
  Play(4);
  EXPECT_THAT(history, Contains("3 #0 wait timed out"));
  EXPECT_THAT(reasons, ElementsAre(Reason::kNone, Reason::kStepFailed));
}

TEST_F(StepsTest, DoesNotStartAStepWhoseWhenHasBroken) {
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

TEST_F(StepsTest, ResumesAfterAPauseInTheStateOfThatTime) {
  const AgentId agent = runner.AddAgent("halves");
  behave["tally"] = [&](const ActiveStep&) {
    runner.Set(agent, Bool("alarm"), true);
    return StepStatus::kSucceeded;
  };
  Play(4);
  EXPECT_THAT(starts, ElementsAre("tally(1)", "hide"));
  EXPECT_THAT(reasons, ElementsAre(Reason::kNone, Reason::kResumed, Reason::kDone));
}

TEST_F(StepsTest, DoesNotRestartTheStepThatANewPlanBeginsWith) {
  ticks["tally"] = 4;
  const AgentId agent = runner.AddAgent("stroll");
  Play(2);
  runner.Set(agent, Bool("alarm"), true);
  Play(3);
  EXPECT_THAT(history, ElementsAre("0 #0 plan tally(1) tally(2) tally(3)", "0 #0 start tally(1)",
                                   "2 #0 plan tally(1) hide", "3 #0 finish tally(1)",
                                   "4 #0 start hide", "4 #0 finish hide", "5 #0 done"));
}

TEST_F(StepsTest, RunsOnAbortStepsBeforeTheNewPlan) {
  ticks["carry"] = kForever;
  const Symbol log = runner.AddObject("Thing", "log");
  const AgentId agent = runner.AddAgent("fetch");
  Play(2);
  runner.Set(agent, Bool("alarm"), true);
  Sync();
  ASSERT_EQ(runner.plan(agent).size(), 2);
  EXPECT_TRUE(runner.plan(agent)[0].on_abort);
  EXPECT_FALSE(runner.plan(agent)[1].on_abort);
  Play(2);
  EXPECT_THAT(stops, ElementsAre("carry(log) replaced"));
  EXPECT_THAT(successes, ElementsAre("claim(log)", "release(log)", "hide"));
  EXPECT_FALSE(runner.GetWorld(runner.FindTable<bool, 1>("taken")(log)));
}

TEST_F(StepsTest, AnAgentGivenNoTasksTidiesUpAndIsDone) {
  ticks["carry"] = kForever;
  runner.AddObject("Thing", "log");
  const AgentId agent = runner.AddAgent("fetch");
  Play(2);
  runner.SetTasks(agent, "");
  Play(2);
  EXPECT_THAT(successes, ElementsAre("claim(log)", "release(log)"));
  EXPECT_EQ(runner.activity(agent), Activity::kDone);
}

TEST_F(StepsTest, TheSameTasksStartAgainOnlyOnceDone) {
  const AgentId agent = runner.AddAgent("tally(1), tally(2)");
  const AgentId repeater = runner.AddAgent("hide", {.repeat = true});
  for (int i = 0; i < 4; ++i) {
    runner.SetTasks(agent, "tally(1), tally(2)");
    Play(1);
  }
  EXPECT_THAT(successes_of[agent], ElementsAre("tally(1)", "tally(2)", "tally(1)", "tally(2)"));
  EXPECT_EQ(successes_of[repeater].size(), 4);
}

TEST_F(StepsTest, GivesThePlannerSensedValues) {
  runner.AddObject("Thing", "log");
  const Symbol stone = runner.AddObject("Thing", "stone");
  runner.BindSensed<double, 1>("far", [&](AgentId, Symbol at) { return at == stone ? 1.0 : 9.0; });
  runner.AddAgent("fetch_nearest");
  Play(1);
  EXPECT_THAT(successes, ElementsAre("carry(stone)"));
}

class BackoffTest : public StepsTest {
 protected:
  BackoffTest() : StepsTest({.first_backoff = Seconds(2), .longest_backoff = Seconds(8)}) {}
};

TEST_F(BackoffTest, GrowsUpToItsLimitAndEndsWithASuccess) {
  behave["hide"] = [this](const ActiveStep&) {
    return starts.size() == 5 ? StepStatus::kSucceeded : StepStatus::kFailed;
  };
  runner.AddAgent("hide", {.repeat = true});
  Play(27);
  EXPECT_THAT(start_times, ElementsAre(0, 2, 6, 14, 22, 23, 25));
}

class CooperativeTest : public StepsTest {
 protected:
  CooperativeTest() : StepsTest({.cooperative = true}) {}
};

TEST_F(CooperativeTest, AgentsKeepOffEachOthersReservations) {
  runner.AddObject("Thing", "log");
  runner.AddObject("Thing", "stone");
  runner.AddAgent("fetch");
  runner.AddAgent("fetch");
  Play(1);
  EXPECT_THAT(successes, ElementsAre("claim(log)", "claim(stone)"));
}

class TeamTest : public StepsTest {
 protected:
  TeamTest() {
    for (const char* hand : {"a", "b", "c"}) runner.AddObject("Hand", hand);
    ticks = {{"work(a)", 6}, {"work(b)", 1}, {"work(c)", 4}};
    runner.AddAgent("shift");
  }
};

TEST_F(TeamTest, RunsStepsAtOnceWhereTheirWaitsAllow) {
  Play(9);
  EXPECT_THAT(starts, ElementsAre("work(a)", "work(b)", "work(c)", "rest(b)", "rest(c)", "rest(a)",
                                  "cheer"));
  EXPECT_THAT(start_times, ElementsAre(0, 0, 0, 1, 4, 6, 6));
  EXPECT_THAT(reasons, ElementsAre(Reason::kNone, Reason::kDone));
  EXPECT_THAT(stops, IsEmpty());
}

TEST_F(TeamTest, AStepThatEndsEarlyHasItsEffectAtOnce) {
  Play(1);
  EXPECT_EQ(runner.GetWorld(Int("total")), 1);
  EXPECT_THAT(reasons, ElementsAre(Reason::kNone));
}

TEST_F(TeamTest, ANewPlanKeepsEveryStepUnderWayThatItHas) {
  ticks["rest"] = kForever;
  Play(2);
  runner.SetWorld(Bool("rush"), true);
  Play(6);
  EXPECT_THAT(reasons, ElementsAre(Reason::kNone, Reason::kBetterChoice, Reason::kDone));
  EXPECT_THAT(starts, ElementsAre("work(a)", "work(b)", "work(c)", "rest(b)"));
  EXPECT_THAT(stops, ElementsAre("rest(b) replaced"));
  EXPECT_EQ(runner.GetWorld(Int("total")), 3);
}

TEST_F(TeamTest, OneMembersFailureRestartsNoOther) {
  behave["rest"] = [this](const ActiveStep&) {
    return now == 1 ? StepStatus::kFailed : StepStatus::kSucceeded;
  };
  Play(12);
  EXPECT_THAT(reasons, ElementsAre(Reason::kNone, Reason::kStepFailed, Reason::kDone));
  EXPECT_EQ(std::ranges::count(starts, "work(a)"), 1);
  EXPECT_EQ(std::ranges::count(starts, "work(b)"), 1);
  EXPECT_THAT(stops, IsEmpty());
}

}  // namespace
}  // namespace htn::client
