// Games ship with saves of this format, so every later release must load town/format1.save. It was
// made from `Town` at its busiest tick, and must never be written again.
#include <gmock/gmock.h>

#include "tests/client/runner/town.h"
#include "wire/domain_files.h"

namespace htn::client {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;

class Format1Test : public testing::TestWithParam<Mode>, public Town {
 protected:
  Format1Test() : Town(GetParam().With(), GetParam().Planner()) {
    Populate();  // For the ids and symbols that the game had when it saved.
    now = kBusiestTick;
    EXPECT_EQ(runner.Load(wire::ReadFile("tests/client/runner/town/format1.save").value()),
              absl::OkStatus());
  }
};
HTN_PLAY_IN(kEveryMode, Format1Test);

TEST_P(Format1Test, HasItsObjectsAgentsAndValues) {
  EXPECT_THAT(runner.agents(), ElementsAre(team, counter, porter, caller, gambler, wolf));
  EXPECT_EQ(runner.AddAgent(""), (AgentId{gone_agent.index, gone_agent.generation + 1}));
  EXPECT_EQ(runner.FindObject("log"), log);
  EXPECT_EQ(runner.text(gone_thing), "(removed)");
  EXPECT_EQ(runner.text(runner.Get(porter, mood)), "angry");
  EXPECT_EQ(runner.Get(porter, favourite), bone);
  EXPECT_THAT(runner.Get(porter, here), ElementsAre(1.5, -2, 3));
  EXPECT_EQ(runner.Get(porter, likes(log)), 0.75);
  EXPECT_EQ(runner.GetWorld(Int("total")), 6);
  EXPECT_TRUE(runner.GetWorld(runner.FindTable<bool, 1>("taken")(log)));
  EXPECT_EQ(runner.activity(caller), Activity::kStalled);
  EXPECT_EQ(Mistake(), "");
}

TEST_P(Format1Test, PlaysOn) {
  int smells = 0;
  runner.BindSensed<bool, 1>("smell", [&](AgentId, Symbol) { return ++smells < 0; });
  Sync();
  EXPECT_EQ(smells, 0);
  EXPECT_THAT(history, IsEmpty());  // No plan has had to change.
  Play(14);
  EXPECT_THAT(successes_of[team], ElementsAre("work(a)", "rest(a)"));
  EXPECT_THAT(successes_of[counter], ElementsAre("tally(4)", "tally(5)"));
  EXPECT_THAT(successes_of[porter], ElementsAre("carry(log)", "release(log)"));
  EXPECT_THAT(successes_of[wolf], ElementsAre("gnaw(bone)"));
  EXPECT_THAT(successes_of[gambler], SizeIs(14));
  Lines knocks = history;
  std::erase_if(knocks,
                [](const std::string& line) { return !line.ends_with("start knock(angry)"); });
  EXPECT_THAT(knocks, ElementsAre("5 #4 start knock(angry)", "14 #4 start knock(angry)"));
}

TEST_P(Format1Test, DrawsAsTheSavedMatchWouldHave) {
  Town unsaved(GetParam().With(), GetParam().Planner());
  unsaved.Populate();
  unsaved.Play(kBusiestTick);
  unsaved.successes_of.clear();
  unsaved.Play(20);
  Play(20);
  EXPECT_EQ(successes_of[gambler], unsaved.successes_of[gambler]);
}

}  // namespace
}  // namespace htn::client
