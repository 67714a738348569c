// Carrying out steps, with the planner in lockstep.
#include <gmock/gmock.h>

#include <algorithm>

#include "tests/client/runner/game.h"

namespace htn::client {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::IsEmpty;

class StepsTest : public GameTest {
 protected:
  StepsTest() : GameTest(FilesOf(kYard)) {}
};
HTN_PLAY_IN(kEveryMode, StepsTest);

TEST_P(StepsTest, TwoRequestsForgeTwoSwordsAndRestartNoStep) {
  Game game(ReadDomainFiles("examples/domains/blacksmith.htn.yaml").value(), GetParam().With(),
            GetParam().Planner());
  game.ticks = {{"walk_to", 3}, {"mine_ore", 2}, {"forge", 4}};
  const AgentId smith = game.runner.AddAgent("craft_sword, craft_sword");
  game.Play(150);
  EXPECT_EQ(game.runner.Get(smith, game.Int("swords")), 2);
  EXPECT_EQ(game.runner.GetWorld(game.Int("ore_in_mine")), 8);
  EXPECT_EQ(game.starts, game.successes);
  EXPECT_THAT(game.reasons, ElementsAre(Reason::kNone, Reason::kDone));
  EXPECT_EQ(game.runner.activity(smith), Activity::kDone);
}

TEST_P(StepsTest, AppliesEffectsOnSuccessOnlyAndNeverExpectations) {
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

TEST_P(StepsTest, StopsAStepWhoseWhileBreaksWithoutAskingThePlanner) {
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

TEST_P(StepsTest, TimesAStepOutByTheGamesTime) {
  ticks["wait"] = kForever;
  runner.AddAgent("wait");
  Play(4);
  EXPECT_THAT(history, Contains("3 #0 wait timed out"));
  EXPECT_THAT(reasons, ElementsAre(Reason::kNone, Reason::kStepFailed));
}

TEST_P(StepsTest, ResumesAfterAPauseInTheStateOfThatTime) {
  const AgentId agent = runner.AddAgent("halves");
  behave["tally"] = [&](const ActiveStep&) {
    runner.Set(agent, Bool("alarm"), true);
    return StepStatus::kSucceeded;
  };
  Play(4);
  EXPECT_THAT(starts, ElementsAre("tally(1)", "hide"));
  EXPECT_THAT(reasons, ElementsAre(Reason::kNone, Reason::kResumed, Reason::kDone));
}

TEST_P(StepsTest, DoesNotRestartTheStepThatANewPlanBeginsWith) {
  ticks["tally"] = 4;
  const AgentId agent = runner.AddAgent("stroll");
  Play(2);
  runner.Set(agent, Bool("alarm"), true);
  Play(3);
  EXPECT_THAT(history, ElementsAre("0 #0 plan tally(1) tally(2) tally(3)", "0 #0 start tally(1)",
                                   "2 #0 plan tally(1) hide", "3 #0 finish tally(1)",
                                   "4 #0 start hide", "4 #0 finish hide", "4 #0 done"));
}

TEST_P(StepsTest, RunsOnAbortStepsBeforeTheNewPlan) {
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

TEST_P(StepsTest, AnAgentGivenNoTasksTidiesUpAndIsDone) {
  ticks["carry"] = kForever;
  runner.AddObject("Thing", "log");
  const AgentId agent = runner.AddAgent("fetch");
  Play(2);
  runner.SetTasks(agent, "");
  Play(2);
  EXPECT_THAT(successes, ElementsAre("claim(log)", "release(log)"));
  EXPECT_EQ(runner.activity(agent), Activity::kDone);
}

TEST_P(StepsTest, TheSameTasksStartAgainOnlyOnceDone) {
  const AgentId agent = runner.AddAgent("tally(1), tally(2)");
  const AgentId repeater = runner.AddAgent("hide", {.repeat = true});
  for (int i = 0; i < 4; ++i) {
    runner.SetTasks(agent, "tally(1), tally(2)");
    Play(1);
  }
  EXPECT_THAT(successes_of[agent], ElementsAre("tally(1)", "tally(2)", "tally(1)", "tally(2)"));
  EXPECT_EQ(successes_of[repeater].size(), 4);
}

TEST_P(StepsTest, GivesThePlannerSensedValues) {
  runner.AddObject("Thing", "log");
  const Symbol stone = runner.AddObject("Thing", "stone");
  runner.BindSensed<double, 1>("far", [&](AgentId, Symbol at) { return at == stone ? 1.0 : 9.0; });
  runner.AddAgent("fetch_nearest");
  Play(1);
  EXPECT_THAT(successes, ElementsAre("carry(stone)"));
}

class CooperativeTest : public StepsTest {};
HTN_PLAY_IN(kCooperativeModes, CooperativeTest);

TEST_P(CooperativeTest, AgentsKeepOffEachOthersReservations) {
  runner.AddObject("Thing", "log");
  runner.AddObject("Thing", "stone");
  runner.AddAgent("fetch");
  runner.AddAgent("fetch");
  Play(1);
  EXPECT_THAT(successes, ElementsAre("claim(log)", "claim(stone)"));
}

TEST_P(CooperativeTest, AnAgentThatWaitsForAnothersStepSaysSo) {
  ticks["tally"] = 3;
  const AgentId counter = runner.AddAgent("tally(3)");
  const AgentId fan = runner.AddAgent("cheer");
  Play(2);
  EXPECT_EQ(runner.activity(counter), Activity::kActing);
  EXPECT_EQ(runner.activity(fan), Activity::kWaiting);
  EXPECT_THAT(starts, ElementsAre("tally(3)"));
  Play(2);
  EXPECT_THAT(successes, ElementsAre("tally(3)", "cheer"));
  EXPECT_EQ(runner.activity(fan), Activity::kDone);
}

TEST_P(CooperativeTest, AnAgentStopsWaitingWhenThePlanThatItCountedOnGoes) {
  ticks["tally"] = kForever;
  const AgentId counter = runner.AddAgent("tally(3)");
  const AgentId fan = runner.AddAgent("cheer");
  Play(2);
  runner.RemoveAgent(counter);
  Play(1);
  EXPECT_EQ(runner.activity(fan), Activity::kStalled);
}

class TeamTest : public GameTest {
 protected:
  // The team has no other way to do its shift, so a bar would leave it without a plan.
  TeamTest() : GameTest(FilesOf(kYard), {.first_backoff = Seconds(0)}) {
    for (const char* hand : {"a", "b", "c"}) runner.AddObject("Hand", hand);
    ticks = {{"work(a)", 6}, {"work(b)", 1}, {"work(c)", 4}};
    runner.AddAgent("shift");
  }
};
HTN_PLAY_IN(kEveryMode, TeamTest);

TEST_P(TeamTest, RunsStepsAtOnceWhereTheirWaitsAllow) {
  Play(9);
  EXPECT_THAT(starts, ElementsAre("work(a)", "work(b)", "work(c)", "rest(b)", "rest(c)", "rest(a)",
                                  "cheer"));
  EXPECT_THAT(start_times, ElementsAre(0, 0, 0, 1, 4, 6, 6));
  EXPECT_THAT(reasons, ElementsAre(Reason::kNone, Reason::kDone));
  EXPECT_THAT(stops, IsEmpty());
}

TEST_P(TeamTest, AStepThatEndsEarlyHasItsEffectAtOnce) {
  Play(1);
  EXPECT_EQ(runner.GetWorld(Int("total")), 1);
  EXPECT_THAT(reasons, ElementsAre(Reason::kNone));
}

TEST_P(TeamTest, ANewPlanKeepsEveryStepUnderWayThatItHas) {
  ticks["rest"] = kForever;
  Play(2);
  runner.SetWorld(Bool("rush"), true);
  Play(6);
  EXPECT_THAT(reasons, ElementsAre(Reason::kNone, Reason::kBetterChoice, Reason::kDone));
  EXPECT_THAT(starts, ElementsAre("work(a)", "work(b)", "work(c)", "rest(b)"));
  EXPECT_THAT(stops, ElementsAre("rest(b) replaced"));
  EXPECT_EQ(runner.GetWorld(Int("total")), 3);
}

TEST_P(TeamTest, OneMembersFailureRestartsNoOther) {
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
