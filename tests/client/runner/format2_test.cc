// Games ship with saves of this format, so every later release must load town/format2.save. It was
// made from `Watch` after `PlayUpToTheSave`, and must never be written again. Its plans are tokens
// of format 3 with every kind of extra and memory.
#include <gmock/gmock.h>

#include "tests/client/runner/town.h"
#include "wire/domain_files.h"

namespace htn::client {
namespace {

using testing::Contains;
using testing::ElementsAre;

class Watch : public Game {
 public:
  explicit Watch(const Mode& mode) : Game(TownFiles("watch"), mode.With(), mode.Planner()) {
    ticks = {{"flee", kForever}, {"hum", kForever}, {"approach", kForever}, {"fetch", 6}};
    runner.BindSensed<bool>("is_dark", [this](AgentId) { return ++glances < 0; });
    for (const char* post : {"gate", "well", "tower"}) runner.AddObject("Post", post);
    coin = runner.AddObject("Item", "coin");
    guard = runner.AddAgent("guard");
    beast = runner.AddAgent("rage", {.repeat = true});
    holder = runner.AddAgent("scavenge");
    rival = runner.AddAgent("scavenge");
    boxer = runner.AddAgent("box", {.repeat = true});
    idler = runner.AddAgent("loiter", {.repeat = true, .seed = 5});
  }

  void PlayUpToTheSave() {
    Play(1);
    runner.Set(guard, Bool("danger"), true);
    runner.Set(boxer, runner.FindVariable<double>("gap"), 5.5);
    Play(2);
    successes_of.clear();
  }

  int glances = 0;
  Symbol coin;
  AgentId guard, beast, holder, rival, boxer, idler;
};

class Format2Test : public testing::TestWithParam<Mode>, public Watch {
 protected:
  Format2Test() : Watch(GetParam()) {
    EXPECT_EQ(runner.Load(wire::ReadFile("tests/client/runner/town/format2.save").value()),
              absl::OkStatus());
  }
};
HTN_PLAY_IN(kEveryMode, Format2Test);

TEST_P(Format2Test, APatrolResumes) {
  runner.Set(guard, Bool("danger"), false);
  Play(4);
  EXPECT_THAT(successes_of[guard], ElementsAre("visit(well)", "visit(tower)"));
}

TEST_P(Format2Test, ACooldownRunsOnAndAMethodStays) {
  Play(8);
  EXPECT_EQ(successes_of[beast], Lines(8, "claw"));
  Play(1);
  EXPECT_EQ(successes_of[beast].back(), "roar");
  EXPECT_EQ(successes_of[boxer], Lines(9, "punch"));
}

TEST_P(Format2Test, AHoldAndItsActionAlongsideLastAsLongAsTheirMethod) {
  Play(5);
  EXPECT_TRUE(runner.GetWorld(runner.FindTable<bool, 1>("claimed")(coin)));
  EXPECT_THAT(history, Contains("0 #2 start hum"));
  EXPECT_THAT(stops, testing::IsEmpty());
  Play(2);
  EXPECT_THAT(successes_of[holder], ElementsAre("fetch(coin)"));
  EXPECT_THAT(stops, Contains("hum method ended"));
  EXPECT_THAT(history, Contains("6 #3 start fetch(coin)"));
}

TEST_P(Format2Test, DrawsAsTheSavedMatchWouldHaveAndKeepsWhatItSensed) {
  Watch unsaved(GetParam());
  unsaved.PlayUpToTheSave();
  unsaved.Play(6);
  Play(6);
  EXPECT_EQ(successes_of[idler], unsaved.successes_of[idler]);
  EXPECT_EQ(successes_of[idler].size(), 6);
  EXPECT_EQ(glances, 0);
}

}  // namespace
}  // namespace htn::client
