// So many objects come and go that the planner's numbers for them change.
#include <gmock/gmock.h>

#include <deque>

#include "tests/client/runner/game.h"

namespace htn::client {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

// Hands are numbered after things, so a hand's number changes whenever the things run out of room.
class SpawnsTest : public GameTest {
 protected:
  SpawnsTest() : GameTest(FilesOf(kYard)) {
    runner.AddObject("Thing", "first");
    log = runner.AddObject("Thing", "log");
    runner.RemoveObject(runner.FindObject("first"));
    hand = runner.AddObject("Hand", "left");
  }

  // Adds things that nobody may fetch, and keeps only the latest.
  void Spawn(int count) {
    for (int i = 0; i < count; ++i) {
      litter_.push_back(runner.AddObject("Thing", "litter" + std::to_string(++spawned_)));
      runner.SetWorld(taken(litter_.back()), true);
      if (litter_.size() <= 20) continue;
      runner.RemoveObject(litter_.front());
      litter_.pop_front();
    }
  }

  const Table<bool, 1> taken = runner.FindTable<bool, 1>("taken");
  const Table<bool, 1> worked = runner.FindTable<bool, 1>("worked");
  Symbol log;
  Symbol hand;

 private:
  std::deque<Symbol> litter_;
  int spawned_ = 0;
};
HTN_PLAY_IN(kEveryMode, SpawnsTest);

TEST_P(SpawnsTest, PlansAndValuesOutliveThem) {
  ticks = {{"carry", 4}, {"work", 5}};
  const auto likes = runner.FindTable<std::int64_t, 1>("likes");
  const auto favourite = runner.FindVariable<Symbol>("favourite");
  const AgentId agent = runner.AddAgent("fetch, work(left)");
  runner.Set(agent, likes(log), 9);
  runner.Set(agent, favourite, log);
  for (int tick = 0; tick < 12; ++tick) {
    Spawn(50);
    Play(1);
  }
  EXPECT_THAT(starts, ElementsAre("claim(log)", "work(left)", "carry(log)", "release(log)"));
  EXPECT_THAT(reasons, ElementsAre(Reason::kNone, Reason::kDone));
  EXPECT_EQ(runner.Get(agent, likes(log)), 9);
  EXPECT_EQ(runner.Get(agent, favourite), log);
  EXPECT_TRUE(runner.GetWorld(worked(hand)));
}

TEST_P(SpawnsTest, BarsOutliveThem) {
  tick_time = Seconds(0.01);
  behave["rest"] = [](const ActiveStep&) { return StepStatus::kFailed; };
  runner.AddAgent("rest(left)");
  for (int tick = 0; tick < 12; ++tick) {
    Spawn(50);
    Play(1);
  }
  EXPECT_THAT(start_times, ElementsAre(0, 11));
}

TEST_P(SpawnsTest, AnActionMaySpawnAndHasItsEffectOnTheRightObject) {
  behave["work"] = [this](const ActiveStep& step) {
    Spawn(100);
    EXPECT_EQ(step.Get<Symbol>(0), hand);
    return StepStatus::kSucceeded;
  };
  runner.AddAgent("work(left), rest(left)");
  runner.AddAgent("fetch");
  Play(3);
  EXPECT_THAT(successes,
              ElementsAre("work(left)", "claim(log)", "rest(left)", "carry(log)", "release(log)"));
  EXPECT_TRUE(runner.GetWorld(worked(hand)));
}

TEST_P(SpawnsTest, AnActionMayRemoveItsArgumentAndThenSpawn) {
  behave["work"] = [this](const ActiveStep&) {
    runner.RemoveObject(hand);
    hand = runner.AddObject("Hand", "left");
    Spawn(100);
    return StepStatus::kSucceeded;
  };
  runner.AddAgent("work(left), hide");
  Play(3);
  EXPECT_THAT(successes, ElementsAre("work(left)", "hide"));
  EXPECT_EQ(runner.GetWorld(Int("total")), 1);
  EXPECT_FALSE(runner.GetWorld(worked(hand)));
}

TEST_P(SpawnsTest, ASensorMaySpawn) {
  const Symbol stone = runner.AddObject("Thing", "stone");
  int calls = 0;
  runner.BindSensed<double, 1>("far", [&](AgentId, Symbol thing) {
    if (++calls <= 2) Spawn(100);
    return thing == stone ? 1.0 : 9.0;
  });
  runner.AddAgent("fetch_nearest");
  runner.AddAgent("fetch_nearest");
  Play(1);
  EXPECT_THAT(successes, ElementsAre("carry(stone)", "carry(stone)"));
}

TEST_P(SpawnsTest, AStopHookAndAnObserverMaySpawn) {
  runner.BindAction(
      "stand", [](const ActiveStep&) { return StepStatus::kRunning; },
      [this](const ActiveStep&, StopCause) { Spawn(100); });
  runner.OnPlanChange([this](const PlanChange&) { Spawn(100); });
  const std::vector<AgentId> agents = {runner.AddAgent("stand"), runner.AddAgent("stand")};
  Play(1);
  for (const AgentId agent : agents) runner.SetTasks(agent, "rest(left), carry(log)");
  Play(3);
  for (const AgentId agent : agents) {
    EXPECT_THAT(successes_of[agent], ElementsAre("rest(left)", "carry(log)"));
  }
}

TEST_P(SpawnsTest, AReplyInFlightIsNotReadByTheNewNumbers) {
  runner.AddObject("Hand", "right");
  Sync();
  Rush(1);
  runner.AddAgent("rest(right), fetch");
  HoldReplies(true);
  Rush(1);
  Spawn(100);
  HoldReplies(false);
  Rush(7);
  EXPECT_THAT(starts, ElementsAre("rest(right)", "claim(log)", "carry(log)", "release(log)"));
}

TEST_P(SpawnsTest, AgentsGetTheirPlansWhileEveryTickSpawns) {
  if (link) link->delay = 2;
  const AgentId agent = runner.AddAgent("fetch, halves");
  for (int tick = 0; tick < 60; ++tick) {
    Spawn(15);
    Rush(1);
  }
  EXPECT_EQ(runner.activity(agent), Activity::kDone);
  EXPECT_EQ(starts.size(), 8);
  EXPECT_THAT(stops, IsEmpty());
}

TEST_P(SpawnsTest, AgentsGetTheirPlansWhileTwoTypesAreEmptyByTurns) {
  if (link) link->delay = 2;
  for (const Symbol object : {log, hand}) runner.RemoveObject(object);
  ASSERT_EQ(runner.UpdateDomain(FilesOf(kYard)), absl::OkStatus());  // Now no type has any room.
  const AgentId agent = runner.AddAgent("halves");
  for (int tick = 0; tick < 30; ++tick) {
    const Symbol object = runner.AddObject(tick % 2 == 0 ? "Thing" : "Hand", "spark");
    Rush(1);
    runner.RemoveObject(object);
  }
  EXPECT_EQ(runner.activity(agent), Activity::kDone);
}

}  // namespace
}  // namespace htn::client
