// The keys that shape behaviour, while the planner's replies are held back.
#include <gmock/gmock.h>

#include "tests/client/runner/arena.h"
#include "tests/client/runner/game.h"

namespace htn::client {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class LateBehaviorTest : public GameTest {
 protected:
  LateBehaviorTest() : GameTest(FilesOf(kArena)) {
    for (const char* action : {"idle", "flee", "fetch", "strafe"}) ticks[action] = kForever;
  }

  // Gives the agents their plans and their first tick. The tick after a `Sync` sends nothing.
  void Begin() {
    Sync();
    Rush(1);
  }

  // The planner hears of the alarm in the first of these ticks, and answers after the last.
  void AlarmAndWait(AgentId agent, int count) {
    HoldReplies(true);
    runner.Set(agent, Bool("alarm"), true);
    Rush(count);
    HoldReplies(false);
  }
};
HTN_PLAY_IN(kRemoteModes, LateBehaviorTest);

TEST_P(LateBehaviorTest, ABetterChoiceDoesNotCutShortASwingThatBeganMeanwhile) {
  ticks = {{"aim", 2}, {"swing", 5}, {"flee", kForever}};
  const AgentId agent = runner.AddAgent("chop");
  Begin();
  AlarmAndWait(agent, 4);
  Rush(10);
  EXPECT_THAT(starts, ElementsAre("aim", "swing", "flee"));
  EXPECT_THAT(stops, IsEmpty());
}

TEST_P(LateBehaviorTest, NorAMethodThatBeganMeanwhile) {
  ticks["aim"] = 2;
  ticks["fire"] = 3;
  const AgentId agent = runner.AddAgent("combo");
  Begin();
  AlarmAndWait(agent, 3);
  Rush(10);
  EXPECT_THAT(starts, ElementsAre("aim", "fire", "fire", "flee"));
  EXPECT_THAT(stops, IsEmpty());
}

TEST_P(LateBehaviorTest, SwingsInARowDoNotKeepABetterChoiceOut) {
  ticks["swing"] = 3;
  const AgentId agent = runner.AddAgent("chop", {.repeat = true});
  Play(2);
  link->delay = 3;
  runner.Set(agent, Bool("alarm"), true);
  Rush(15);
  EXPECT_THAT(starts, ElementsAre("aim", "swing", "flee"));
}

TEST_P(LateBehaviorTest, AMethodThatBeganMeanwhileCoolsDown) {
  ticks["aim"] = 2;
  ticks["roar"] = 5;
  const AgentId agent = runner.AddAgent("ambush", {.repeat = true});
  Begin();
  AlarmAndWait(agent, 3);
  Rush(3);
  runner.Set(agent, Bool("alarm"), false);
  Rush(7);
  EXPECT_THAT(starts, ElementsAre("aim", "roar", "flee", "aim", "idle"));
  Rush(6);
  EXPECT_THAT(starts, ElementsAre("aim", "roar", "flee", "aim", "idle", "roar"));
}

TEST_P(LateBehaviorTest, NoDelayShortensACooldownOrLosesItsEnd) {
  runner.AddAgent("prowl", {.repeat = true});
  for (int delay = 0; delay < 5; ++delay) {
    link->delay = delay;
    Rush(40);
  }
  std::vector<int> roars;
  for (std::size_t i = 0; i < starts.size(); ++i) {
    if (starts[i] == "roar") roars.push_back(start_times[i]);
  }
  ASSERT_GE(roars.size(), 10);
  for (std::size_t i = 1; i < roars.size(); ++i) {
    EXPECT_GE(roars[i] - roars[i - 1], 11);
    EXPECT_LE(roars[i] - roars[i - 1], 25);
  }
}

TEST_P(LateBehaviorTest, AHoldPassesOnOnlyOnceItsHolderHasLetGo) {
  const auto claimed = runner.FindTable<bool, 1>("claimed")(runner.AddObject("Thing", "axe"));
  const AgentId first = runner.AddAgent("scavenge");
  runner.AddAgent("scavenge");
  Begin();
  AlarmAndWait(first, 3);
  EXPECT_TRUE(runner.GetWorld(claimed));
  EXPECT_THAT(starts, ElementsAre("fetch(axe)", "idle"));
  Rush(3);
  EXPECT_THAT(starts, ElementsAre("fetch(axe)", "idle", "flee", "fetch(axe)"));
  EXPECT_TRUE(runner.GetWorld(claimed));
}

TEST_P(LateBehaviorTest, AHolderThatDeclinesItsPlanKeepsTheOthersOut) {
  runner.AddObject("Thing", "axe");
  ticks["aim"] = 3;
  const AgentId first = runner.AddAgent("aim, scavenge");
  const AgentId second = runner.AddAgent("idle");
  Begin();
  HoldReplies(true);
  runner.SetTasks(first, "flee");
  runner.SetTasks(second, "scavenge");
  Rush(4);  // It finishes aiming, which the new plan does not begin with.
  HoldReplies(false);
  link->delay = 2;
  Rush(12);
  EXPECT_THAT(starts, ElementsAre("aim", "idle", "fetch(axe)", "flee", "fetch(axe)"));
  EXPECT_THAT(stops, ElementsAre("fetch(axe) replaced", "idle replaced"));
}

TEST_P(LateBehaviorTest, AHoldEndsWithItsMethodThoughNoReplyComes) {
  const auto claimed = runner.FindTable<bool, 1>("claimed")(runner.AddObject("Thing", "axe"));
  ticks["fetch"] = 2;
  runner.AddAgent("scavenge");
  Begin();
  EXPECT_TRUE(runner.GetWorld(claimed));
  HoldReplies(true);
  Rush(1);
  EXPECT_FALSE(runner.GetWorld(claimed));
}

TEST_P(LateBehaviorTest, InstantStepsWaitForNoReplyAndRunOnce) {
  ticks["aim"] = 3;
  const AgentId agent = runner.AddAgent("tally");
  Begin();
  AlarmAndWait(agent, 3);
  EXPECT_THAT(starts, ElementsAre("aim", "note", "note", "idle"));
  EXPECT_THAT(start_times, ElementsAre(0, 3, 3, 3));
  Rush(4);
  EXPECT_THAT(starts, ElementsAre("aim", "note", "note", "idle", "flee"));
  EXPECT_EQ(runner.Get(agent, Int("count")), 2);
}

TEST_P(LateBehaviorTest, AnActionAlongsideStartsAndEndsWithNoReply) {
  runner.AddAgent("gunfight, idle");
  Sync();
  HoldReplies(true);
  Rush(3);
  EXPECT_THAT(starts, ElementsAre("aim", "strafe", "fire", "idle"));
  EXPECT_THAT(stops, ElementsAre("strafe method ended"));
}

TEST_P(LateBehaviorTest, AnActionAlongsideGoesOnThroughALatePlanThatNamesIt) {
  ticks = {{"aim", 3}, {"fire", kForever}, {"strafe", kForever}};
  const AgentId agent = runner.AddAgent("gunfight");
  Begin();
  HoldReplies(true);
  runner.SetTasks(agent, "gunfight, idle");
  Rush(4);
  HoldReplies(false);
  Rush(4);
  EXPECT_EQ(reasons.back(), Reason::kOtherTasks);
  EXPECT_THAT(starts, ElementsAre("aim", "strafe", "fire"));
  EXPECT_THAT(stops, IsEmpty());
}

}  // namespace
}  // namespace htn::client
