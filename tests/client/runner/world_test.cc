// Values, objects, agents and domain versions, and mistakes with them.
#include <gmock/gmock.h>

#include <limits>

#include "absl/strings/str_replace.h"
#include "tests/client/runner/game.h"

namespace htn::client {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class WorldTest : public GameTest {
 protected:
  WorldTest() : GameTest(FilesOf(kYard)) {}

  void Edit(const std::vector<std::pair<std::string, std::string>>& edits) {
    ASSERT_EQ(runner.UpdateDomain(FilesOf(absl::StrReplaceAll(kYard, edits))), absl::OkStatus());
  }

  const Table<std::int64_t, 1> likes = runner.FindTable<std::int64_t, 1>("likes");
  const Field<Symbol> favourite = runner.FindVariable<Symbol>("favourite");
};
HTN_PLAY_IN(kEveryMode, WorldTest);

class SendingTest : public WorldTest {};
HTN_PLAY_IN(kRemoteModes, SendingTest);

TEST_P(SendingTest, SendsOnlyWhatChanged) {
  const AgentId first = runner.AddAgent("");
  const AgentId second = runner.AddAgent("");
  Sync();
  link->keeps_ticks = true;
  runner.Set(first, Int("noise"), 0);
  tick_time = Seconds(0.1);
  Rush(2);
  EXPECT_THAT(link->sent, IsEmpty());
  runner.Set(second, Int("noise"), 7);
  runner.Set(second, Int("noise"), 8);
  Sync();
  ASSERT_EQ(link->sent.size(), 1);
  const Changes& changes = link->sent[0].changes.at(0);
  EXPECT_THAT(changes.facts, ElementsAre(second.index, 2, testing::_, 8));
  EXPECT_FALSE(changes.objects.has_value());
}

TEST_P(SendingTest, ChangesThatWaitForAReplyDoNotPileUp) {
  std::vector<Symbol> things(20);
  for (int i = 0; i < 20; ++i) things[i] = runner.AddObject("Thing", "t" + std::to_string(i));
  const AgentId agent = runner.AddAgent("");
  Sync();
  link->keeps_ticks = true;
  for (int frame = 1; frame <= 1000; ++frame) {
    for (const Symbol thing : things) {
      runner.Set(agent, likes(thing), frame);
      runner.SetWorld(runner.FindTable<bool, 1>("taken")(thing),
                      (frame + (thing == things[7])) % 2 == 0);
    }
  }
  runner.SetTasks(agent, "fetch");
  Sync();
  const Changes& changes = link->sent.at(0).changes.at(0);
  EXPECT_LT(changes.facts.size(), 130);  // Twice the entries, of three words each.
  EXPECT_LT(changes.world.size(), 130);
  EXPECT_EQ(runner.plan(agent).at(0).text, "claim(t7)");
}

TEST_P(WorldTest, SymbolsOutliveTheRemovalOfOtherObjects) {
  const Symbol log = runner.AddObject("Thing", "log");
  const Symbol stone = runner.AddObject("Thing", "stone-7");
  const AgentId agent = runner.AddAgent(runner.Call("carry", stone));
  behave["carry"] = [&](const ActiveStep& step) {
    EXPECT_EQ(step.Get<Symbol>(0), stone);
    return StepStatus::kSucceeded;
  };
  runner.Set(agent, likes(stone), 9);
  runner.Set(agent, favourite, log);
  EXPECT_EQ(runner.Tick(Seconds(0)), absl::OkStatus());  // The reply will use the old numbers.
  runner.RemoveObject(log);
  const Symbol twig = runner.AddObject("Thing", "twig");
  Play(1);
  EXPECT_THAT(successes, ElementsAre("carry(\"stone-7\")"));
  EXPECT_EQ(runner.Get(agent, likes(stone)), 9);
  EXPECT_EQ(runner.Get(agent, likes(twig)), 5);
  EXPECT_EQ(runner.Get(agent, favourite), Symbol());
}

TEST_P(WorldTest, RemovingAnObjectStopsTheStepsThatNameIt) {
  ticks["carry"] = kForever;
  const Symbol log = runner.AddObject("Thing", "log");
  runner.AddObject("Thing", "stone");
  runner.AddAgent("fetch");
  Play(2);
  runner.RemoveObject(log);
  Play(2);
  EXPECT_THAT(stops, ElementsAre("carry((removed)) removed"));
  EXPECT_EQ(starts.back(), "carry(stone)");
}

TEST_P(WorldTest, AnActionMayRemoveItsOwnArgument) {
  runner.AddObject("Thing", "log");
  const AgentId agent = runner.AddAgent("carry(log), hide");
  behave["carry"] = [this](const ActiveStep& step) {
    runner.RemoveObject(step.Get<Symbol>(0));
    return StepStatus::kSucceeded;
  };
  Play(3);
  EXPECT_EQ(runner.Get(agent, Int("count")), 1);
  EXPECT_THAT(successes, ElementsAre("carry(log)", "hide"));
}

TEST_P(WorldTest, AnObjectWithARemovedOnesIdInheritsNothing) {
  const Symbol old_log = runner.AddObject("Thing", "log");
  runner.SetWorld(runner.FindTable<bool, 1>("taken")(old_log), true);
  const AgentId agent = runner.AddAgent("fetch");
  Sync();
  EXPECT_EQ(runner.activity(agent), Activity::kStalled);
  runner.RemoveObject(old_log);
  EXPECT_NE(runner.AddObject("Thing", "log"), old_log);
  Play(1);
  EXPECT_THAT(successes, ElementsAre("claim(log)"));
}

TEST_P(WorldTest, CallbacksMayAddAndRemoveAgents) {
  behave["hide"] = [this](const ActiveStep& step) {
    for (int i = 0; i < 100; ++i) runner.AddAgent("tally(1)");
    runner.RemoveAgent(step.agent);
    EXPECT_EQ(runner.Tick(Seconds(1)).code(), absl::StatusCode::kFailedPrecondition);
    return StepStatus::kRunning;
  };
  runner.AddAgent("hide");
  Play(2);
  EXPECT_THAT(stops, ElementsAre("hide removed"));
  EXPECT_EQ(runner.GetWorld(Int("total")), 100);
}

TEST_P(WorldTest, HandlesValuesAndProgressOutliveANewVersion) {
  ticks["tally(2)"] = 3;
  const Field<std::int64_t> count = Int("count");
  const Field<Symbol> mood = runner.FindVariable<Symbol>("mood");
  const Symbol angry = runner.FindMember("Mood", "angry");
  const Symbol log = runner.AddObject("Thing", "log");
  const AgentId agent = runner.AddAgent("tally(1), tally(2), tally(3)");
  runner.Set(agent, mood, angry);
  runner.Set(agent, favourite, log);
  Play(2);
  Edit({{"[calm, angry]", "[angry, sad, calm]"},
        {"  alarm: bool", "  ache: vec3\n  alarm: bool"},
        {"int = 5", "int = 6"},
        {"  hide: {}", "  hide: {}\n  amble: {}"},
        {"count += 1, total", "count += 10, total"}});
  Play(4);
  EXPECT_THAT(starts, ElementsAre("tally(1)", "tally(2)", "tally(3)"));
  EXPECT_THAT(reasons, ElementsAre(Reason::kNone, Reason::kDone));
  EXPECT_EQ(runner.Get(agent, count), 21);
  EXPECT_EQ(runner.Get(agent, mood), angry);
  EXPECT_EQ(runner.Get(agent, favourite), log);
  EXPECT_EQ(runner.Get(agent, likes(log)), 6);
}

TEST_P(WorldTest, ADeclarationThatChangesItsTypesNeedsLookingUpAgain) {
  const Field<std::int64_t> noise = Int("noise");
  const AgentId agent = runner.AddAgent("chores");
  runner.Set(agent, Bool("alarm"), true);
  runner.Set(agent, noise, 3);
  Edit({{"noise: int", "noise: vec3"}, {"hide: {}", "hide(int n): {}"}, {" hide\n", " hide(1)\n"}});
  runner.Set(agent, noise, 4);
  EXPECT_EQ(Mistake(), "the domain no longer has 'noise' as it was looked up");
  EXPECT_THAT(std::string(runner.Tick(Seconds(1)).message()), HasSubstr("'hide' is not bound"));
}

TEST_P(WorldTest, NamesEachMistakeAndCarriesOn) {
  const AgentId agent = runner.AddAgent("chores");
  const Symbol hand = runner.AddObject("Hand", "left");
  Int("cuont");
  EXPECT_EQ(Mistake(), "unknown variable 'cuont'; did you mean 'count'?");
  runner.Set(agent, Int("total"), 1);
  EXPECT_EQ(Mistake(), "'total' is a world value; use SetWorld and GetWorld");
  runner.Set(agent, favourite, hand);
  EXPECT_EQ(Mistake(), "favourite is a Thing, and cannot be left");
  runner.Set(agent, likes(hand), 1);
  EXPECT_EQ(Mistake(), "there is no entry likes[left] in likes[Thing]");
  runner.Set(agent, runner.FindVariable<double>("trust"), 1.5);
  EXPECT_EQ(Mistake(), "trust is a probability, and cannot be 1.5");
  runner.Set(agent, Field<bool>(), true);
  EXPECT_THAT(Mistake(), HasSubstr("did not come from this runner"));
  runner.AddObject("Hand", "left");
  EXPECT_EQ(Mistake(), "there is already an object 'left'");
  runner.AddObject("Mood", "sad");
  EXPECT_THAT(Mistake(), HasSubstr("unknown object type 'Mood'"));
  runner.RemoveObject(runner.FindMember("Mood", "calm"));
  EXPECT_EQ(Mistake(), "cannot remove 'calm', which is not an object");
  runner.SetTasks(agent, "choers");
  EXPECT_THAT(Mistake(), HasSubstr("did you mean 'chores'?"));
  runner.SetTasks(agent, "rest(h) for h in Hand");
  EXPECT_THAT(Mistake(), HasSubstr("literal arguments and no loop"));
  runner.RemoveObject(hand);
  runner.SetTasks(agent, runner.Call("rest", hand));
  EXPECT_EQ(Mistake(), "a call's argument cannot be (removed)");
  EXPECT_FALSE(runner.UpdateDomain(FilesOf("domain: [")).ok());
  EXPECT_FALSE(runner.Tick(Seconds(-1)).ok());
  Play(4);
  EXPECT_EQ(successes.size(), 4);
}

TEST_P(WorldTest, AnEffectThatCannotBeWorkedOutFailsItsStep) {
  const AgentId agent = runner.AddAgent("tally(1)");
  Sync();
  HoldReplies(true);
  runner.SetWorld(Int("total"), std::numeric_limits<std::int64_t>::max());
  EXPECT_THAT(std::string(runner.Tick(Seconds(1)).message()), HasSubstr("agent 0: game.htn.yaml:"));
  EXPECT_EQ(runner.plan(agent).at(0).state, PlannedStep::State::kFailed);
  EXPECT_EQ(runner.Get(agent, Int("count")), 0);
}

TEST_P(WorldTest, AnUnboundSensedValueIsAnErrorUntilItIsBound) {
  runner.AddObject("Thing", "log");
  const AgentId agent = runner.AddAgent("fetch_nearest");
  EXPECT_EQ(Mistake(), "agent 0: the sensed value 'far' is not bound; call BindSensed");
  EXPECT_EQ(runner.activity(agent), Activity::kStalled);
  runner.BindSensed<double, 1>("far", [](AgentId, Symbol) { return 1.0; });
  Play(1);
  EXPECT_THAT(successes, ElementsAre("carry(log)"));
}

TEST(RunnerTest, AnUnboundActionIsAnError) {
  Runner runner(EmbeddedPlanner(), FilesOf(kYard));
  runner.AddAgent("hide");
  ASSERT_EQ(runner.Sync(), absl::OkStatus());
  EXPECT_EQ(runner.Tick(Seconds(1)).message(),
            "agent 0: the action 'hide' is not bound; call BindAction");
}

TEST(RunnerTest, ABadDomainIsReportedOnEveryTick) {
  Runner runner(EmbeddedPlanner(), FilesOf("domain: bad\nstate: {n: itn}\n"));
  runner.Set(runner.AddAgent("hide"), runner.FindVariable<bool>("n"), true);
  EXPECT_THAT(std::string(runner.Sync().message()), HasSubstr("game.htn.yaml:2:"));
  EXPECT_THAT(std::string(runner.Tick(Seconds(1)).message()), HasSubstr("game.htn.yaml:2:"));
}

}  // namespace
}  // namespace htn::client
