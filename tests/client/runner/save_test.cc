// Saving a match, and going on with it in another runner.
#include <gmock/gmock.h>

#include <set>

#include "absl/strings/str_replace.h"
#include "tests/client/runner/town.h"

namespace htn::client {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class SaveTest : public testing::TestWithParam<Mode> {
 protected:
  SaveTest() {
    saved.Populate();
    saved.Play(Town::kBusiestTick);
  }

  void Edit(const char* from, const char* to) {
    std::vector<SourceFile> files = TownFiles("town");
    files.front().text = absl::StrReplaceAll(files.front().text, {{from, to}});
    ASSERT_EQ(loaded.runner.UpdateDomain(files), absl::OkStatus());
  }

  Town saved{GetParam().With(), GetParam().Planner()};
  Town loaded{GetParam().With(), GetParam().Planner()};
};
HTN_PLAY_IN(kEveryMode, SaveTest);

TEST_P(SaveTest, IdsSymbolsAndFieldsStayValidInANewRunner) {
  loaded.TakeOver(saved);
  Runner& runner = loaded.runner;
  EXPECT_EQ(runner.agents(), saved.runner.agents());
  EXPECT_EQ(runner.FindObject("log"), saved.log);
  for (const Town* town : {&saved, &loaded}) {
    EXPECT_EQ(runner.Get(saved.porter, town->mood), saved.runner.FindMember("Mood", "angry"));
    EXPECT_EQ(runner.Get(saved.porter, town->favourite), saved.bone);
    EXPECT_THAT(runner.Get(saved.porter, town->here), ElementsAre(1.5, -2, 3));
    EXPECT_EQ(runner.Get(saved.porter, town->likes(saved.log)), 0.75);
    EXPECT_EQ(runner.Get(saved.porter, town->likes(saved.bone)), 0.5);
  }
  EXPECT_EQ(runner.GetWorld(loaded.Int("total")), 6);
  EXPECT_EQ(loaded.Mistake(), "");
}

TEST_P(SaveTest, WhatWasRemovedStaysRemoved) {
  loaded.TakeOver(saved);
  const AgentId heir = loaded.runner.AddAgent("");
  EXPECT_EQ(heir, saved.runner.AddAgent(""));
  EXPECT_NE(heir, saved.gone_agent);
  EXPECT_EQ(loaded.runner.AddObject("Thing", "twig"), saved.runner.AddObject("Thing", "twig"));
  EXPECT_EQ(loaded.runner.text(saved.gone_thing), "(removed)");
}

TEST_P(SaveTest, StepsUnderWayBeginAgainAndFinishedOnesDoNot) {
  loaded.TakeOver(saved);
  loaded.Play(1);
  EXPECT_THAT(loaded.starts, testing::IsSupersetOf({"work(a)", "carry(log)", "gnaw(bone)"}));
  loaded.Play(12);
  EXPECT_THAT(loaded.successes_of[saved.team], ElementsAre("work(a)", "rest(a)"));
  EXPECT_THAT(loaded.successes_of[saved.counter], ElementsAre("tally(4)", "tally(5)"));
  EXPECT_THAT(loaded.successes_of[saved.porter], ElementsAre("carry(log)", "release(log)"));
}

TEST_P(SaveTest, AMethodThatWasBegunStillTidiesUp) {
  loaded.TakeOver(saved);
  loaded.runner.Set(saved.porter, loaded.Bool("alarm"), true);
  loaded.Play(3);
  EXPECT_THAT(loaded.successes_of[saved.porter], ElementsAre("release(log)", "hide"));
  EXPECT_THAT(loaded.stops, Not(Contains(HasSubstr("carry"))));  // This game never began it.
}

// No step here lasts beyond its tick, so none has to begin again.
TEST_P(SaveTest, BarsPollsAndDrawsCarryOnFromAnyTick) {
  constexpr int kLength = 24;
  const auto play = [](int reload_at) {
    Town first(GetParam().With(), GetParam().Planner());
    Town second(GetParam().With(), GetParam().Planner());
    first.ticks = second.ticks = {};
    first.Populate();
    const auto lockstep = [](Town& town, int end) {
      while (town.now < end) {
        town.Sync();
        town.Rush(1);
      }
    };
    lockstep(first, reload_at);
    second.TakeOver(first);
    lockstep(second, kLength);
    first.history.insert(first.history.end(), second.history.begin(), second.history.end());
    return first.history;
  };
  const Lines unbroken = play(kLength);
  EXPECT_THAT(unbroken, Contains("14 #4 start knock(angry)"));
  for (int tick = 0; tick < kLength && !HasFailure(); ++tick) {
    EXPECT_EQ(play(tick), unbroken) << "reloaded at " << tick;
  }
}

TEST_P(SaveTest, SavingChangesNothing) {
  loaded.Populate();
  for (int tick = 0; tick < 20; ++tick) {
    EXPECT_EQ(loaded.runner.Save().value(), loaded.runner.Save().value());
    loaded.Play(1);
  }
  saved.Play(20 - saved.now);
  EXPECT_EQ(loaded.history, saved.history);
}

TEST_P(SaveTest, LoadingReplacesTheMatchAndCallsNoStopHook) {
  const std::string save = saved.runner.Save().value();
  std::set<std::uint64_t> runs;
  saved.behave["carry"] = [&](const ActiveStep& step) {
    runs.insert(step.run);
    return StepStatus::kRunning;
  };
  const AgentId later = saved.runner.AddAgent("tally(100), hide");
  saved.HoldReplies(true);
  saved.Rush(2);
  saved.stops.clear();
  ASSERT_EQ(saved.runner.Load(save), absl::OkStatus());
  EXPECT_THAT(saved.runner.agents(), Not(Contains(later)));
  saved.HoldReplies(false);
  saved.Play(1);
  EXPECT_THAT(saved.stops, Not(Contains(HasSubstr("carry"))));
  EXPECT_EQ(runs.size(), 2);
  EXPECT_EQ(saved.runner.GetWorld(saved.Int("total")), 10);
}

TEST_P(SaveTest, OneOfEitherPlannerLoadsUnderTheOther) {
  const Mode other{!GetParam().is_remote, GetParam().is_cooperative};
  Town elsewhere(other.With(), other.Planner());
  for (Town* town : {&loaded, &elsewhere}) {
    town->TakeOver(saved);
    town->Play(20);
  }
  EXPECT_EQ(elsewhere.history, loaded.history);
}

TEST_P(SaveTest, OneOfAnotherVersionLoadsAsAPushWould) {
  std::vector<SourceFile> files = TownFiles("town");
  files.front().text =
      absl::StrReplaceAll(files.front().text, {{"[calm, angry]", "[angry, sad, calm]"},
                                               {"  alarm: bool", "  ache: vec3\n  alarm: bool"},
                                               {"float = 0.5", "float = 0.125"},
                                               {"tally(4), pause", "tally(40), pause"}});
  ASSERT_EQ(loaded.runner.UpdateDomain(files), absl::OkStatus());
  loaded.TakeOver(saved);
  ASSERT_EQ(saved.runner.UpdateDomain(files), absl::OkStatus());
  saved.successes_of.clear();
  for (Town* town : {&saved, &loaded}) town->Play(15);
  for (const AgentId agent : {saved.team, saved.counter, saved.porter, saved.gambler}) {
    EXPECT_EQ(loaded.successes_of[agent], saved.successes_of[agent]);
  }
  EXPECT_THAT(loaded.successes_of[saved.counter], Contains("tally(40)"));
  EXPECT_THAT(loaded.successes_of[saved.porter], ElementsAre("carry(log)", "release(log)"));
  EXPECT_EQ(loaded.runner.text(loaded.runner.Get(saved.porter, loaded.mood)), "angry");
  EXPECT_EQ(loaded.runner.Get(saved.porter, loaded.likes(saved.bone)), 0.125);
}

TEST_P(SaveTest, AnAgentWhoseTaskHasGoneIsReportedAndTheOthersGoOn) {
  Edit("  halves:", "  thirds:");
  loaded.TakeOver(saved);
  EXPECT_THAT(loaded.Mistake(), HasSubstr("no longer has its task 'halves'"));
  loaded.Play(10);
  EXPECT_THAT(loaded.successes_of[saved.counter], IsEmpty());
  EXPECT_THAT(loaded.successes, Contains("release(log)"));
}

TEST_P(SaveTest, ARunnerThatLacksOneOfItsDomainsRefusesIt) {
  Game game(TownFiles("town"), GetParam().With(), GetParam().Planner());
  const std::string before = game.runner.Save().value();
  EXPECT_EQ(game.runner.Load(saved.runner.Save().value()),
            absl::FailedPreconditionError(
                "the save has agents of the domain 'wild'; give it to AddDomain first"));
  EXPECT_EQ(game.runner.Save().value(), before);
}

TEST_P(SaveTest, ACallbackMayNeitherSaveNorLoad) {
  const std::string save = saved.runner.Save().value();
  saved.behave["tally"] = [&](const ActiveStep&) {
    EXPECT_EQ(saved.runner.Save().status().message(), "a callback cannot call Save");
    EXPECT_EQ(saved.runner.Load(save).message(), "a callback cannot call Load");
    return StepStatus::kSucceeded;
  };
  saved.Play(1);
  EXPECT_THAT(saved.successes, Contains("tally(4)"));
}

}  // namespace
}  // namespace htn::client
