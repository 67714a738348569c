// The fields of a tick beyond values, facts and progress.
#include <set>

#include "tests/planner/live/game.h"

namespace htn {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

// Plays a first tick in which `field` has the word 100 where a float belongs.
std::string PlayWithSubnormal(const MatchOptions& options, const std::string& field) {
  Game game(options);
  game.Add(1, "day");
  const auto spoiled = [](std::vector<Word> words) {
    *std::ranges::find(words, FromFloat(2.5)) = 100;
    return words;
  };
  Changes& changes = game.changes();
  if (field == "world") changes.world = spoiled(game.Facts("wind: 2.5"));
  if (field == "facts") changes.SetFacts(1, spoiled(game.Facts("noise: 2.5")));
  if (field == "sensed") changes.SetSensed(1, spoiled(game.Sensed("glare: 2.5")));
  if (field == "bars") changes.SetBars(1, spoiled(game.Calls("doze(2.5)")));
  if (field == "tasks") changes.SetTasks(1, spoiled(game.Calls("day, doze(2.5)")));
  if (field == "values") {
    changes.SetValues(1, spoiled(game.Read("plan: day\nstate: {noise: 2.5}").values));
  }
  return game.Play();
}

TEST(Changes, SubnormalsAreRefusedWithTheLikelyCauseUnlessTheyAreAllowed) {
  for (const std::string field : {"world", "values", "facts", "sensed", "tasks", "bars"}) {
    EXPECT_THAT(PlayWithSubnormal({}, field),
                AllOf(HasSubstr("INVALID_ARGUMENT"), HasSubstr(field + ": `"),
                      HasSubstr("probably an integer"), HasSubstr("allow_subnormals")));
    EXPECT_THAT(PlayWithSubnormal({.runner = true}, field), HasSubstr("1: walk, work"));
    EXPECT_THAT(PlayWithSubnormal({.allow_subnormals = true}, field), HasSubstr("1: walk, work"));
  }
}

class Edits : public testing::Test {
 protected:
  // Numbers 3 and 4 are vacancies.
  void SetUp() override {
    game.SetObjects("Pile: [a, b, c, d]");
    game.changes().objects->ids = {"a", "b", "", ""};
    game.Add(1, "remember");
    game.Add(2, "fetch");
    game.Add(3, "visit(a), visit(b)");
    game.Set(1, "favourite: a");
    game.SetWorld("size: {a: 0, b: 0}");
    ASSERT_EQ(game.Play(), "1: look(a); 2: no_plan; 3: walk, look(a), walk, look(b)");
  }

  Game game;
};

TEST_F(Edits, AnObjectComesAndOnlyThoseWhoChooseAmongItsTypeAreLookedAt) {
  game.changes().edits = {{3, "c"}};
  EXPECT_EQ(game.Play(), "2: claim(c), haul(c), release(c)");
  EXPECT_EQ(game.looked_at(), 1);
}

TEST_F(Edits, AnObjectGoesAndWhatNamedItIsDropped) {
  game.Report(3, {1});
  game.changes().edits = {{1, ""}};
  EXPECT_EQ(game.Play(), "1: rest; 3: leave, walk, look(b)");
  EXPECT_EQ(game.answers[1].reason, Reason::kOutdated);
}

TEST_F(Edits, AnIdThatComesBackInTheSameTickIsANewObject) {
  game.changes().edits = {{1, ""}, {3, "a"}};
  game.NameObjects("Pile: [gone, b, a, d]");
  EXPECT_EQ(game.Play(), "1: rest; 2: claim(a), haul(a), release(a); 3: walk, look(b)");
}

TEST_F(Edits, SoIsOneThatIsRemovedAndThenListed) {
  game.changes().edits = {{1, ""}};
  game.SetObjects("Pile: [a, b]");
  EXPECT_EQ(game.Play(), "1: rest; 2: claim(a), haul(a), release(a); 3: walk, look(b)");
}

TEST_F(Edits, AnIdInUseIsRefusedAndSoAreTheEditsBeforeIt) {
  game.changes().edits = {{3, "c"}, {4, "b"}};
  EXPECT_THAT(game.Play(), HasSubstr("edits: two objects have the id 'b'"));
  game.changes().edits = {{3, "c"}, {4, "c"}};
  EXPECT_THAT(game.Play(), HasSubstr("edits: two objects have the id 'c'"));
  EXPECT_EQ(game.Play(), "");
  game.changes().edits = {{4, "d"}};
  EXPECT_EQ(game.Play(), "2: claim(d), haul(d), release(d)");
}

TEST(Changes, AResetForgetsDomainsAndAgents) {
  Game game;
  game.Add(1, "day");
  game.Add(2, "day");
  game.SetWorld("raining: true");
  EXPECT_EQ(game.Play(), "1: shelter; 2: shelter");
  game.tick = {.reset = true};
  game.Use("yard", kYard, "2");
  game.Add(1, "day");
  EXPECT_EQ(game.Play(), "1: walk, work");
  EXPECT_EQ(game.plans[1], 1);
  EXPECT_EQ(game.match.agent_count(), 1);
}

TEST(Changes, SensedFactsLastUntilTheyAreReplaced) {
  Game game;
  game.SetObjects("Pile: [a, b]");
  game.Add(1, "nearest", /*repeat=*/true);
  game.changes().SetSensed(1, game.Sensed("far: {a: 5, b: 2}"));
  EXPECT_EQ(game.Play(), "1: look(b)");
  game.Report(1, {1});
  EXPECT_EQ(game.Play(), "1: look(b)");
  game.changes().SetSensed(1, game.Sensed("far: {a: 5, b: 2}, glare: 1"));
  EXPECT_EQ(game.Play(), "");
  EXPECT_EQ(game.looked_at(), 0);
  game.changes().SetSensed(1, game.Sensed("far: {a: 1, b: 2}"));
  EXPECT_EQ(game.Play(), "1: look(a)");
  game.changes().SetSensed(1, game.Sensed("far: {a: 1}"));
  EXPECT_EQ(game.Play(), "1: needs_facts");
  EXPECT_EQ(game.answers[1].missing.size(), 1);
}

TEST(Changes, ABarMakesAnotherChoiceAndItsEndBringsBackOnlyAHigherMethod) {
  Game game;
  game.SetObjects("Pile: [a, b]");
  game.Add(1, "day");
  game.Add(2, "nearest");
  game.Set(1, "tired: true");
  game.changes().SetSensed(2, game.Sensed("far: {a: 1, b: 9}"));
  EXPECT_EQ(game.Play(), "1: rest; 2: look(a)");
  for (const AgentId agent : {1, 2}) {
    game.changes().SetBars(agent, game.Calls("rest, look(a)"));
    game.Report(agent, {0, kHasFailed});
  }
  EXPECT_EQ(game.Play(), "1: walk, work; 2: look(b)");
  for (const AgentId agent : {1, 2}) game.changes().SetBars(agent, {});
  EXPECT_EQ(game.Play(), "1: rest");
}

TEST(Changes, ATeamsLaterStepsMayBeUnderWay) {
  const auto play = [](Progress progress) {
    Game game;
    game.SetObjects("Pile: [a]");
    game.Add(1, "pay(1), fetch");
    game.Play();
    game.SetWorld("taken: [a]");
    game.Report(1, progress);
    return game.Play();
  };
  EXPECT_EQ(play({0, kUnderWay}), "1: no_plan");
  EXPECT_EQ(play({.next = kUnderWay, .under_way = 1}), "");  // `claim` is past its `when`.
  EXPECT_EQ(play({.next = kHasFailed, .under_way = 1}),
            "1: release(a), pay(1), claim(a), haul(a), release(a)");
}

TEST(Changes, AStepThatNeverStartedBeginsNoMethod) {
  for (const bool untouched : {false, true}) {
    Game game;
    game.SetObjects("Pile: [a]");
    game.Add(1, "visit(a), work");
    game.Play();
    game.Report(1, {.next = kHasFailed, .under_way = 2, .next_is_untouched = untouched});
    EXPECT_EQ(game.Play(), untouched ? "1: walk, look(a), work" : "1: leave, walk, look(a), work");
  }
}

TEST(Changes, TheSameTasksRestartAnAgentThatIsDone) {
  Game game;
  game.Add(1, "day");
  game.Play();
  game.Report(1, {1});
  game.SetTasks(1, "day");
  EXPECT_EQ(game.Play(), "");
  game.Report(1, {2});
  EXPECT_EQ(game.Play(), "1: done");
  game.SetTasks(1, "day");
  EXPECT_EQ(game.Play(), "1: walk, work");

  game.Report(1, {2});  // Also when the same tick says that it is.
  game.SetTasks(1, "day");
  EXPECT_EQ(game.Play(), "1: walk, work");
  game.Report(1, {1});
  game.changes().SetTasks(1, game.Calls("day"), /*repeat=*/false, /*again=*/true);
  EXPECT_EQ(game.Play(), "1: walk, work");
}

TEST(Changes, NoTasksMakeAnAgentDoneEvenIfItRepeats) {
  Game game;
  game.Add(1, "day", /*repeat=*/true);
  game.Play();
  game.changes().SetTasks(1, {}, /*repeat=*/true);
  EXPECT_EQ(game.Play(), "1: ");
  EXPECT_EQ(game.Play(), "1: done");
  EXPECT_FALSE(game.match.unsettled());
}

TEST(Changes, AgentsWithoutASeedDifferAndTheSameSeedsDoNot) {
  const auto histories = [](std::uint64_t seed) {
    constexpr AgentId kCrowd = 8;
    Game game;
    std::vector<std::string> steps(kCrowd);
    for (AgentId id = 0; id < kCrowd; ++id) {
      game.changes().Add(id, seed);
      game.SetTasks(id, "whim", /*repeat=*/true);
    }
    for (int tick = 0; tick < 24; ++tick) {
      game.Play();
      for (AgentId id = 0; id < kCrowd; ++id) {
        steps[id] += StepsOf(game.answers[id]);
        game.Report(id, {1});
      }
    }
    return std::set(steps.begin(), steps.end());
  };
  EXPECT_EQ(histories(0).size(), 8);
  EXPECT_EQ(histories(0), histories(0));
  EXPECT_THAT(histories(7), testing::ElementsAre(AllOf(HasSubstr("walk"), HasSubstr("work"))));
}

}  // namespace
}  // namespace htn
