// When sensors are asked, and how seldom.
#include <gmock/gmock.h>

#include <algorithm>
#include <map>

#include "tests/client/runner/game.h"

namespace htn::client {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

constexpr const char* kTower = R"(domain: tower
types: {Mob: object}
sensed:
  sees[Mob]: bool
  clear: bool
  armed: bool
actions:
  shoot(Mob m): {}
  aim(Mob m): {when: armed}
  idle: {}
  creep: {while: clear}
tasks:
  snipe:
    - {method: fight, with: Mob m, when: "sees[m]", do: shoot(m)}
  loaf:
    - {method: fight, with: Mob m, when: "sees[m]", do: shoot(m)}
    - {method: idle}
  live:
    - {method: fight, with: Mob m, when: "sees[m]", do: shoot(m)}
    - {method: wait, do: "pause, live"}
  watch:
    - {method: fight, with: Mob m, when: "sees[m]", do: shoot(m)}
    - {method: idle, do: idle}
  stalk:
    - {method: fight, with: Mob m, when: "sees[m]", do: aim(m)}
)";

class SensingTest : public GameTest {
 protected:
  SensingTest() : GameTest(FilesOf(kTower)) {
    tick_time = Seconds(0.1);
    ticks = {{"idle", kForever}, {"shoot", kForever}, {"creep", kForever}};
    runner.AddObject("Mob", "orc");
    runner.BindSensed<bool, 1>("sees", [this](AgentId agent, Symbol) {
      asked_at[agent].push_back(now);
      return is_in_sight;
    });
  }

  // The agent has nothing to do until it sees the orc.
  void ExpectToSettle(AgentId agent) {
    Sync();
    Sync();
    EXPECT_EQ(asked_at[agent].size(), 1);
    Play(2);
    const std::int64_t steps = runner.search_steps();
    const std::size_t plans = reasons.size();
    Play(48);
    EXPECT_EQ(runner.search_steps(), steps);
    EXPECT_EQ(reasons.size(), plans);
    EXPECT_EQ(asked_at[agent].size(), 11);
    EXPECT_THAT(starts, IsEmpty());
    is_in_sight = true;
    Play(6);
    EXPECT_THAT(starts, ElementsAre("shoot(orc)"));
  }

  bool is_in_sight = false;
  std::map<AgentId, std::vector<int>> asked_at;
};
HTN_PLAY_IN(kEveryMode, SensingTest);

TEST_P(SensingTest, SyncSettlesForAnAgentWithoutAPlan) { ExpectToSettle(runner.AddAgent("snipe")); }

TEST_P(SensingTest, SyncSettlesForARepeatingAgentWhosePlanHasNoSteps) {
  ExpectToSettle(runner.AddAgent("loaf", {.repeat = true}));
}

TEST_P(SensingTest, SyncSettlesForALoopThatIsOnlyAPause) {
  ExpectToSettle(runner.AddAgent("live"));
}

TEST_P(SensingTest, APollThatChangesNothingCostsNoSearch) {
  runner.AddAgent("watch");
  runner.AddAgent("snipe");
  Play(2);
  const std::int64_t before = runner.search_steps();
  Play(20);
  EXPECT_EQ(runner.search_steps(), before);
}

TEST_P(SensingTest, PollsComeEveryHalfSecondAndAreSpreadOverTheTicks) {
  for (int i = 0; i < 100; ++i) runner.AddAgent("watch");
  Play(5);
  asked_at.clear();
  Play(20);
  ASSERT_EQ(asked_at.size(), 100);
  std::map<int, int> polls_of_tick;
  for (const auto& [agent, times] : asked_at) {
    const int first = times.front();
    EXPECT_THAT(times, ElementsAre(first, first + 5, first + 10, first + 15));
    for (const int time : times) ++polls_of_tick[time];
  }
  for (const auto& [time, polls] : polls_of_tick) EXPECT_NEAR(polls, 20, 3) << time;
}

TEST_P(SensingTest, TheGameCanSayThatOneAgentsValuesAreStaleOrEveryones) {
  tick_time = Seconds(0.001);
  const AgentId first = runner.AddAgent("watch");
  const AgentId second = runner.AddAgent("watch");
  Play(1);
  is_in_sight = true;
  Play(2);
  EXPECT_THAT(starts, ElementsAre("idle", "idle"));
  runner.RefreshSensed(second);
  Play(1);
  EXPECT_EQ(runner.plan(first).at(0).text, "idle");
  EXPECT_EQ(runner.plan(second).at(0).text, "shoot(orc)");
  runner.RefreshSensed();
  Play(1);
  EXPECT_THAT(starts, ElementsAre("idle", "idle", "shoot(orc)", "shoot(orc)"));
}

TEST_P(SensingTest, AWhileIsPolledWithoutThePlanner) {
  runner.BindSensed<bool>("clear", [this](AgentId) { return now < 7; });
  runner.AddAgent("creep");
  Play(1);
  HoldReplies(true);
  Rush(6);
  EXPECT_THAT(stops, IsEmpty());
  Rush(5);
  EXPECT_THAT(stops, ElementsAre("creep broken"));
}

TEST_P(SensingTest, SensingCostsNoTickEmbeddedAndOneRoundRemote) {
  is_in_sight = true;
  runner.BindSensed<bool>("armed", [](AgentId) { return true; });
  for (const char* id : {"imp", "troll"}) runner.AddObject("Mob", id);
  Sync();
  Rush(1);
  runner.AddAgent("stalk");
  Rush(5);
  EXPECT_THAT(starts, ElementsAre("aim(orc)"));
  EXPECT_THAT(start_times, ElementsAre(link ? 3 : 1));
}

}  // namespace
}  // namespace htn::client
