// Agents whose searches are long but do end, among others that take the same steps.
#include <gmock/gmock.h>

#include <string>

#include "htn/runner.h"

namespace htn::client {
namespace {

// `think(n)` takes about 2^n * 200 search steps, and ends in `flee`.
constexpr char kThinkers[] = R"yaml(
domain: thinkers
types: {Shot: object, Mob: object}
state: {danger: bool, tally: int, depth: int}
world: {clock: int}
sensed: {clear: bool, "in_sight[Mob]": bool}
actions:
  idle: {}
  flee: {}
  step: {}
  mull(int k): {effect: tally = (tally * 31 + k) % 1000000007}
  never: {when: tally < 0}
tasks:
  brood: [{method: for_ever, do: "ponder(40), never"}]
  ponder(int d):
    - {method: stop, when: d == 0}
    - {method: left, when: d > 0, do: "ponder(d - 1), mull(d)"}
    - {method: right, when: d > 0, do: ponder(d - 1)}
  think(int d):
    - {method: hard, do: "ponder(d), never"}
    - {method: easy, do: flee}
  guard:
    - {method: flee, when: danger, do: think(depth)}
    - {method: idle, do: idle}
  muse:
    - {method: hard, when: clock >= 0, do: "ponder(10), never"}
    - {method: idle, do: idle}
  peer: [{method: m, when: not clear, do: think(16)}]
  patrol:
    - {method: flee, when: danger, do: think(depth)}
    - {method: walk, do: steps(200)}
  steps(int k):
    - {method: more, when: k > 0, do: "step, steps(k - 1)"}
    - {method: end}
  watch:
    - {method: flee, with: Mob m, when: "in_sight[m]", do: flee}
    - {method: idle, do: idle}
  glance: [{method: m, when: not clear, do: step}]
)yaml";

class StarvationTest : public testing::Test {
 protected:
  void Open(std::int64_t steps_per_tick = 1'000'000) {
    runner_ = Runner(EmbeddedPlanner(steps_per_tick), files_);
    runner_.BindAction("idle", [](const ActiveStep&) { return StepStatus::kRunning; });
    runner_.BindAction("step", [](const ActiveStep&) { return StepStatus::kSucceeded; });
    runner_.BindAction("flee", [this](const ActiveStep&) {
      has_fled_ = true;
      return StepStatus::kRunning;
    });
    const auto sense = [this](auto...) { return ++senses_ < 0; };
    runner_.BindSensed<bool>("clear", sense);
    runner_.BindSensed<bool, 1>("in_sight", sense);
  }
  void SetUp() override { Open(); }

  // Returns how many ticks it took until an agent fled, or `most`.
  int Play(int most) {
    int count = 0;
    for (; count < most && !has_fled_; ++count) {
      runner_.SetWorld(runner_.FindVariable<std::int64_t>("clock"), ++clock_);
      for (int i = 0; i < spawns_; ++i) runner_.RemoveObject(runner_.AddObject("Shot", "shot"));
      EXPECT_EQ(runner_.Tick(Seconds(0.1)), absl::OkStatus());
    }
    return count;
  }

  void Alarm(AgentId agent, int depth) {
    runner_.Set(agent, runner_.FindVariable<std::int64_t>("depth"), depth);
    runner_.Set(agent, runner_.FindVariable<bool>("danger"), true);
  }

  const std::vector<SourceFile> files_ = {{"thinkers.yaml", kThinkers}};
  Runner runner_{EmbeddedPlanner(), files_};
  bool has_fled_ = false;
  int clock_ = 0;
  int spawns_ = 0;
  int senses_ = 0;
};

TEST_F(StarvationTest, ALongSearchDoesNotWaitForACrowdOfRunaways) {
  for (int i = 0; i < 40; ++i) runner_.AddAgent("brood");
  const AgentId guard = runner_.AddAgent("guard");
  Play(8);
  Alarm(guard, 9);
  EXPECT_LE(Play(20), 2);
}

TEST_F(StarvationTest, ANewcomerHasItsTurnAmongThoseWhoAreAlwaysDue) {
  for (int i = 0; i < 16; ++i) runner_.AddAgent("muse");
  Play(8);
  Alarm(runner_.AddAgent("guard"), 9);
  EXPECT_LE(Play(20), 3);
}

TEST_F(StarvationTest, ARunawayWithOtherTasksIsNoLongerTakenForOne) {
  runner_.AddAgent("brood");
  const AgentId second = runner_.AddAgent("brood");
  Play(8);
  runner_.SetTasks(second, "think(7)");
  EXPECT_LE(Play(20), 2);
}

TEST_F(StarvationTest, ASearchOutlastsPollsOfWhatItRead) {
  const AgentId agent = runner_.AddAgent("idle");
  Play(3);
  runner_.SetTasks(agent, "peer");
  EXPECT_LT(Play(40), 40);
}

TEST_F(StarvationTest, ASearchOutlastsSpawns) {
  spawns_ = 20;
  Alarm(runner_.AddAgent("guard"), 15);
  EXPECT_LT(Play(60), 60);
}

TEST_F(StarvationTest, AnAgentWithShortStepsFinishesItsOwnLongLook) {
  Open(200'000);
  const AgentId agent = runner_.AddAgent("patrol");
  Play(10);
  Alarm(agent, 11);
  EXPECT_LT(Play(40), 40);
}

TEST_F(StarvationTest, APollOfAValueThatCameAfterThePlanStartsNoSearch) {
  runner_.RemoveObject(runner_.AddObject("Mob", "scout"));
  runner_.AddAgent("watch");
  Play(2);
  runner_.AddObject("Mob", "orc");
  Play(2);
  const std::int64_t steps = runner_.search_steps();
  senses_ = 0;
  Play(20);
  EXPECT_EQ(runner_.search_steps(), steps);
  EXPECT_EQ(senses_, 4);
}

TEST_F(StarvationTest, AnAgentThatIsDoneIsNotPolled) {
  runner_.AddAgent("glance");
  Play(2);
  senses_ = 0;
  Play(20);
  EXPECT_EQ(senses_, 0);
}

}  // namespace
}  // namespace htn::client
