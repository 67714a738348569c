// What a game's callbacks see of the keys that shape behaviour.
#include <gmock/gmock.h>

#include <stdexcept>

#include "tests/client/runner/arena.h"
#include "tests/client/runner/game.h"

namespace htn::client {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

class BehaviorTest : public GameTest {
 protected:
  BehaviorTest() : GameTest(FilesOf(kArena)) {
    for (const char* action : {"idle", "flee", "walk", "strafe", "hum", "watch"}) {
      ticks[action] = kForever;
    }
  }

  std::int64_t Count(AgentId agent) { return runner.Get(agent, Int("count")); }

  // Plays on, and returns how many calls threw.
  int PlayThroughThrows(int count) {
    int throws = 0;
    for (int call = 0; call < 2 * count; ++call) {
      try {
        call % 2 == 0 ? Sync() : Rush(1);
      } catch (const std::runtime_error&) {
        ++throws;
      }
    }
    return throws;
  }
};
HTN_PLAY_IN(kEveryMode, BehaviorTest);

StepStatus Throw(const ActiveStep&) { throw std::runtime_error("from the game"); }

TEST_P(BehaviorTest, UntilComesBeforeWhileAndAppliesTheEffect) {
  const AgentId agent = runner.AddAgent("walk, idle");
  Play(1);
  runner.Set(agent, Bool("arrived"), true);
  runner.Set(agent, Bool("steady"), false);
  Play(1);
  EXPECT_THAT(stops, ElementsAre("walk reached"));
  EXPECT_THAT(start_times, ElementsAre(0, 1));
  EXPECT_EQ(Count(agent), 1);
}

TEST_P(BehaviorTest, AStepThatIsReachedAlreadyCallsNothing) {
  const AgentId agent = runner.AddAgent("walk, idle");
  runner.Set(agent, Bool("arrived"), true);
  Play(1);
  EXPECT_THAT(starts, ElementsAre("idle"));
  EXPECT_THAT(stops, IsEmpty());
  EXPECT_EQ(Count(agent), 1);
}

TEST_P(BehaviorTest, AnActionAlongsideIsToldWhyItStops) {
  ticks["aim"] = 2;
  const AgentId agents[] = {runner.AddAgent("gunfight"), runner.AddAgent("gunfight"),
                            runner.AddAgent("gunfight"), runner.AddAgent("gunfight")};
  Play(1);
  runner.Set(agents[0], Bool("alarm"), true);
  runner.Set(agents[1], Bool("steady"), false);
  runner.RemoveAgent(agents[2]);
  Play(2);
  EXPECT_THAT(stops, UnorderedElementsAre("aim replaced", "strafe replaced", "strafe broken",
                                          "aim removed", "strafe removed", "strafe method ended"));
  EXPECT_THAT(successes_of[agents[1]], ElementsAre("aim", "fire"));
  EXPECT_EQ(Count(agents[3]), 0);
}

TEST_P(BehaviorTest, AnActionAlongsideIsReachedOrTimesOutWithoutThePlan) {
  const AgentId early = runner.AddAgent("dawdle");
  const AgentId late = runner.AddAgent("dawdle");
  Play(1);
  runner.Set(early, Bool("arrived"), true);
  Play(10);
  EXPECT_THAT(starts, ElementsAre("idle", "hum", "idle", "hum"));
  EXPECT_THAT(stops, ElementsAre("hum reached", "hum timed out"));
  EXPECT_EQ(Count(early), 1);
  EXPECT_EQ(Count(late), 0);
}

TEST_P(BehaviorTest, AnInstantActionNeedsNoCallback) {
  Runner bare(GetParam().Planner(), FilesOf(kArena), GetParam().With());
  const AgentId agent = bare.AddAgent("note, note, note");
  EXPECT_EQ(bare.Sync(), absl::OkStatus());
  EXPECT_EQ(bare.Get(agent, bare.FindVariable<std::int64_t>("count")), 3);
  EXPECT_EQ(bare.activity(agent), Activity::kDone);
}

TEST_P(BehaviorTest, AnInstantCallbackIsCalledOnceThoughItSaysThatItRuns) {
  int calls = 0;
  behave["note"] = [&](const ActiveStep&) {
    ++calls;
    return StepStatus::kRunning;
  };
  const AgentId agent = runner.AddAgent("note, idle");
  Play(3);
  EXPECT_EQ(calls, 1);
  EXPECT_EQ(Count(agent), 1);
  EXPECT_THAT(stops, IsEmpty());
}

TEST_P(BehaviorTest, ALoopOfInstantStepsGoesRoundOnceATick) {
  const AgentId agents[] = {runner.AddAgent("note", {.repeat = true}), runner.AddAgent("count_up")};
  Sync();
  for (int tick = 1; tick <= 5; ++tick) {
    Sync();  // Another look within one tick runs nothing more.
    for (const AgentId agent : agents) EXPECT_EQ(Count(agent), tick);
    Play(1);
  }
}

TEST_P(BehaviorTest, EachSensorIsAskedAtItsOwnRate) {
  tick_time = Seconds(0.1);
  std::map<std::string, int> calls;
  for (const char* name : {"always", "seldom", "once", "usual"}) {
    runner.BindSensed<bool>(name, [&calls, name](AgentId) {
      ++calls[name];
      return false;
    });
  }
  runner.AddAgent("listen");
  Play(5);
  EXPECT_THAT(starts, ElementsAre("aim", "fire", "idle"));
  EXPECT_EQ(calls["once"], 1);  // Nor do the ends of steps have these asked for.
  EXPECT_EQ(calls["seldom"], 1);

  Rush(1);
  calls.clear();
  Rush(100);
  EXPECT_EQ(calls, (std::map<std::string, int>{{"always", 100}, {"seldom", 5}, {"usual", 20}}));

  runner.RefreshSensed();
  Rush(1);
  EXPECT_EQ(calls["once"], 1);
}

TEST_P(BehaviorTest, AnActionAlongsideThatThrowsIsOverAndThePlanGoesOn) {
  behave["strafe"] = Throw;
  const AgentId agent = runner.AddAgent("gunfight");
  EXPECT_EQ(PlayThroughThrows(4), 1);
  EXPECT_THAT(starts, ElementsAre("aim", "strafe", "fire"));
  EXPECT_THAT(stops, IsEmpty());
  EXPECT_EQ(Count(agent), 0);
}

TEST_P(BehaviorTest, AStopHookAlongsideThatThrowsLeavesTheOthersToBeStopped) {
  runner.AddObject("Thing", "axe");
  runner.AddObject("Thing", "rope");
  runner.BindAction(
      "watch", [](const ActiveStep&) { return StepStatus::kRunning; },
      [this](const ActiveStep& step, StopCause) {
        stops.push_back(runner.text(step));
        Throw(step);
      });
  ticks["idle"] = 2;
  runner.AddAgent("guard, fire");
  EXPECT_EQ(PlayThroughThrows(4), 1);
  EXPECT_THAT(stops, ElementsAre("watch(axe)", "watch(rope)"));
  EXPECT_THAT(successes, ElementsAre("idle", "fire"));
}

TEST_P(BehaviorTest, AnInstantActionThatThrowsFailsItsStep) {
  behave["note"] = [this](const ActiveStep& step) {
    return starts.size() == 1 ? Throw(step) : StepStatus::kSucceeded;
  };
  const AgentId agent = runner.AddAgent("note, idle");
  EXPECT_EQ(PlayThroughThrows(4), 1);
  EXPECT_THAT(starts, ElementsAre("note", "note", "idle"));
  EXPECT_EQ(Count(agent), 1);
}

TEST_P(BehaviorTest, AnActionAlongsideMayRemoveItsAgent) {
  runner.AddObject("Thing", "axe");
  runner.AddObject("Thing", "rope");
  behave["watch"] = [this](const ActiveStep& step) {
    runner.RemoveAgent(step.agent);
    return StepStatus::kRunning;
  };
  runner.AddAgent("guard");
  Play(2);
  EXPECT_THAT(starts, ElementsAre("idle", "watch(axe)"));
  EXPECT_THAT(stops, ElementsAre("idle removed", "watch(axe) removed"));
  EXPECT_THAT(runner.agents(), IsEmpty());
}

TEST_P(BehaviorTest, AnActionAlongsideMayRemoveAnothersObject) {
  const Symbol axe = runner.AddObject("Thing", "axe");
  const Symbol rope = runner.AddObject("Thing", "rope");
  behave["watch"] = [&](const ActiveStep& step) {
    if (step.Get<Symbol>(0) == rope) {
      EXPECT_EQ(now, 0) << "the rope is watched after its removal";
    }
    if (step.Get<Symbol>(0) == axe && now == 1) runner.RemoveObject(rope);
    return StepStatus::kRunning;
  };
  runner.AddAgent("guard");
  Play(4);
  EXPECT_THAT(starts, ElementsAre("idle", "watch(axe)", "watch(rope)"));
  EXPECT_THAT(stops, ElementsAre("watch((removed)) removed"));
}

TEST_P(BehaviorTest, AnInstantActionMayRemoveItsAgent) {
  behave["note"] = [this](const ActiveStep& step) {
    runner.RemoveAgent(step.agent);
    return StepStatus::kSucceeded;
  };
  runner.AddAgent("note, note, idle");
  runner.AddAgent("fire");
  Play(2);
  EXPECT_THAT(starts, ElementsAre("note", "fire"));
  EXPECT_THAT(stops, IsEmpty());
  EXPECT_EQ(runner.agents().size(), 1);
}

TEST_P(BehaviorTest, AnInstantActionMayRemoveItsObject) {
  runner.AddObject("Thing", "axe");
  behave["mark"] = [this](const ActiveStep& step) {
    runner.RemoveObject(step.Get<Symbol>(0));
    return StepStatus::kSucceeded;
  };
  ticks["fetch"] = kForever;
  runner.AddAgent("scavenge");
  Play(1);
  const AgentId agent = runner.AddAgent("mark(axe), mark(axe), fire");
  Play(2);
  EXPECT_THAT(successes, ElementsAre("mark(axe)", "fire"));
  EXPECT_THAT(stops, ElementsAre("fetch((removed)) removed"));
  EXPECT_EQ(Count(agent), 1);
}

}  // namespace
}  // namespace htn::client
