#include <cmath>
#include <functional>

#include "absl/strings/str_replace.h"
#include "planner/live/stream_match.h"
#include "tests/planner/live/game.h"

namespace htn {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

TEST(Match, LooksOnlyAtAgentsWhoReadWhatChanged) {
  Game game;
  for (const AgentId agent : {1, 2, 3}) game.Add(agent, "day");
  game.Set(3, "tired: true");
  EXPECT_EQ(game.Play(), "1: walk, work; 2: walk, work; 3: rest");
  EXPECT_EQ(game.Play(), "");
  EXPECT_EQ(game.looked_at(), 0);

  game.Set(1, "noise: 5, tired: false");
  game.changes().SetValues(2, game.Read("plan: day\nstate: {coins: 9}").values);
  game.SetWorld("hour: 7, raining: false");
  game.SetTasks(3, "day");
  game.Report(3, {});
  EXPECT_EQ(game.Play(), "");
  EXPECT_EQ(game.looked_at(), 0);

  game.changes().SetValues(2, game.Read("plan: day\nstate: {tired: true}").values);
  EXPECT_EQ(game.Play(), "2: rest");
  EXPECT_EQ(game.answers[2].reason, Reason::kBetterChoice);
  EXPECT_EQ(game.looked_at(), 1);

  game.SetWorld("raining: true");
  EXPECT_EQ(game.Play(), "1: shelter");
}

TEST(Match, TellsTheEntriesOfATableApart) {
  Game game;
  game.SetObjects("Pile: [a, b]");
  game.Add(1, "haul(a)");
  game.Add(2, "haul(b)");
  game.Add(3, "remember");
  EXPECT_EQ(game.Play(), "1: haul(a); 2: haul(b); 3: rest");
  game.SetWorld("size: {a: 1, b: 0}");
  game.Set(3, "liked: {a: false}");
  EXPECT_EQ(game.Play(), "2: no_plan");
  EXPECT_EQ(game.looked_at(), 1);
  game.Set(3, "liked: {b: true}");
  EXPECT_EQ(game.Play(), "3: look(b)");
}

TEST(Match, FollowsProgressToTheEnd) {
  Game game;
  game.Add(1, "day");
  game.Add(2, "day", /*repeat=*/true);
  game.Add(3, "shift");
  game.Play();
  game.Report(1, {1, kUnderWay});
  game.Report(2, {0, kHasFailed});
  EXPECT_EQ(game.Play(), "2: walk, work");
  EXPECT_EQ(game.answers[2].reason, Reason::kStepFailed);
  EXPECT_EQ(game.looked_at(), 2);

  game.Report(1, {2});
  game.Report(2, {2});
  game.Report(3, {1});
  EXPECT_EQ(game.Play(), "1: done; 2: walk, work; 3: walk, work");
  EXPECT_EQ(game.answers[2].reason, Reason::kRepeated);
  EXPECT_EQ(game.answers[3].reason, Reason::kResumed);

  game.Set(1, "tired: true");
  EXPECT_EQ(game.Play(), "");
  EXPECT_EQ(game.looked_at(), 0);
  game.SetTasks(1, "day", /*repeat=*/true);
  EXPECT_EQ(game.Play(), "1: rest");
}

TEST(Match, APlanWithoutStepsIsFinishedAtOnce) {
  Game game;
  game.Add(1, "idle");
  game.Add(2, "idle", /*repeat=*/true);
  game.Add(3, "pause, day");
  EXPECT_EQ(game.Play(), "1: ; 2: ; 3: ");
  EXPECT_TRUE(game.match.unsettled());
  EXPECT_EQ(game.Play(), "1: done; 3: walk, work");
  EXPECT_FALSE(game.match.unsettled());
  game.Set(2, "tired: true");
  EXPECT_EQ(game.Play(), "2: rest");
}

TEST(Match, OtherTasksMayContinueTheStepUnderWay) {
  Game game;
  game.Add(1, "day");
  game.Play();
  game.Report(1, {0, kUnderWay});
  game.SetTasks(1, "walk, rest");
  EXPECT_EQ(game.Play(), "1: walk, rest");
  EXPECT_EQ(game.answers[1].reason, Reason::kOtherTasks);
  EXPECT_TRUE(game.answers[1].continues);
  game.Report(1, {0, kUnderWay});
  game.Play();
  EXPECT_EQ(game.looked_at(), 0);
}

TEST(Match, AnAgentThatMovedOnDeclinesItsNewPlan) {
  Game game;
  game.Add(1, "pay(1), day");
  game.Play();
  const PlanNumber first = game.plans[1];
  game.Set(1, "tired: true");
  EXPECT_EQ(game.Play(), "1: pay(1), rest");
  game.changes().SetProgress(1, first, {1});
  EXPECT_EQ(game.Play(), "1: rest");
  EXPECT_EQ(game.plans[1], first + 2);

  EXPECT_EQ(game.Play(), "");
  game.changes().SetProgress(1, first, {2});
  EXPECT_THAT(game.Play(), HasSubstr("agent 1: it names plan 1, but is running plan 3"));
}

TEST(Match, AnAgentMayDeclineItsFirstPlan) {
  Game game;
  game.Add(1, "day");
  game.Play();
  game.changes().SetProgress(1, 0, {});
  EXPECT_EQ(game.Play(), "1: walk, work");
  EXPECT_EQ(game.plans[1], 2);
}

TEST(Match, AFailureIsNewsOnce) {
  Game game;
  game.SetObjects("Pile: [a]");
  game.Add(1, "fetch");
  game.Play();
  game.Report(1, {1});
  game.SetWorld("taken: [a], size: {a: 0}");
  EXPECT_EQ(game.Play(), "1: no_plan after release(a)");
  EXPECT_EQ(game.answers[1].abort_steps, 1);
  game.Report(1, {0, kUnderWay});
  EXPECT_EQ(game.Play(), "");
  game.Report(1, {1});
  game.SetWorld("taken: {a: false}, size: {a: -1}");
  EXPECT_EQ(game.Play(), "");
  EXPECT_EQ(game.looked_at(), 1);
  game.SetWorld("size: {a: 1}");
  EXPECT_EQ(game.Play(), "1: claim(a), haul(a), release(a)");
}

TEST(Match, OneAgentsErrorLeavesTheOthers) {
  Game game;
  for (const AgentId agent : {1, 2, 3}) game.Add(agent, "share");
  game.Set(1, "coins: 0");
  EXPECT_EQ(game.Play(), "1: error; 2: pay(12); 3: pay(12)");

  std::vector<Word> noise = game.Facts("noise: 1");
  noise.back() = FromFloat(NAN);
  game.changes().SetFacts(2, noise);
  game.Set(1, "coins: 4");
  EXPECT_EQ(game.Play(), "1: pay(3); 2: error");
  EXPECT_THAT(game.answers[2].message, HasSubstr("`noise` is nan"));
  game.Set(2, "noise: 2");
  EXPECT_EQ(game.Play(), "2: kept");
}

TEST(Match, SensedValuesLastUntilTheAnswer) {
  Game game;
  game.SetObjects("Pile: [a, b]");
  game.Add(1, "nearest", /*repeat=*/true);
  EXPECT_EQ(game.Play(), "1: needs_facts");
  game.Sense(1, "far: {a: 5}");
  EXPECT_EQ(game.Play(), "1: needs_facts");
  EXPECT_EQ(game.answers[1].missing.size(), 1);
  EXPECT_EQ(game.Play(), "");
  game.Sense(1, "far: {b: 2}");
  EXPECT_EQ(game.Play(), "1: look(b)");
  game.Report(1, {1});
  EXPECT_EQ(game.Play(), "1: needs_facts");
  EXPECT_EQ(game.answers[1].missing.size(), 2);
}

TEST(Match, ObjectsComeAndGo) {
  Game game;
  game.SetObjects("Pile: [a, b, c]");
  for (const AgentId agent : {1, 2, 3}) game.Add(agent, "remember");
  game.Add(4, "haul(c)");
  game.Set(1, "favourite: a");
  game.Set(2, "favourite: c");
  game.Set(3, "liked: [a, c]");
  game.SetWorld("marked: a, size: {a: 0, b: 0}");
  EXPECT_EQ(game.Play(), "1: look(a); 2: look(c); 3: look(a); 4: haul(c)");

  game.SetObjects("Worker: [w, x], Pile: [c, b]");
  EXPECT_EQ(game.Play(), "1: rest; 3: look(c)");
  EXPECT_EQ(game.answers[1].reason, Reason::kOutdated);
  game.SetWorld("size: {c: 0}");
  EXPECT_EQ(game.Play(), "4: no_plan");

  game.SetObjects("Pile: [b, c, a]");  // This `a` is new, and has the default size.
  game.Add(5, "fetch");
  EXPECT_EQ(game.Play(), "5: claim(a), haul(a), release(a)");
}

TEST(Match, ATaskWhoseObjectIsGoneIsPassedOver) {
  Game game;
  game.SetObjects("Pile: [a, b]");
  game.Add(1, "pay(1), visit(a), visit(b)");
  game.Add(2, "visit(a), pay(1), pay(2)");
  game.Play();
  game.Report(1, {2});
  game.Report(2, {3, kHasFailed});
  EXPECT_EQ(game.Play(), "2: pay(2)");
  game.SetObjects("Pile: [b]");
  EXPECT_EQ(game.Play(), "1: leave, walk, look(b)");  // The other had finished with it.
  game.Report(2, {0, kHasFailed});
  EXPECT_EQ(game.Play(), "2: pay(2)");
}

TEST(Match, AgentsComeAndGo) {
  Game game({}, [](MatchSize size) {
    return size.agents <= 2 ? absl::OkStatus() : absl::ResourceExhaustedError("a crowd");
  });
  game.Add(1, "day");
  game.Add(-7, "idle");
  game.Set(1, "tired: true");
  game.Play();
  game.Add(3, "day");
  EXPECT_EQ(game.Play(), "RESOURCE_EXHAUSTED: a crowd");
  game.tick.removed = {1, -7};
  game.Add(1, "day");
  EXPECT_EQ(game.Play(), "1: walk, work");
  EXPECT_EQ(game.match.agent_count(), 1);
}

TEST(Match, AnAgentMovesToAnotherDomainAndCleansUp) {
  Game game;
  game.SetObjects("Pile: [a]");
  game.Add(1, "visit(a)");
  game.Add(2, "day");
  game.Play();
  game.Use("camp", "actions: {rest: {}, sing: {}, leave: {}}", "2");
  game.NameObjects("");
  game.Add(1, "sing");
  game.Report(1, {1});
  EXPECT_EQ(game.Play(), "1: leave, sing");
  game.Report(2, {1});
  EXPECT_THAT(game.Play(), HasSubstr("agent 2: it is in another domain"));
}

TEST(Match, APlanIsKeptInAnotherDomainThatWouldAllowIt) {
  Game game;
  game.Add(1, "day");
  game.Add(2, "day");
  game.Play();
  game.Use("camp", kYard);
  game.Add(1, "day");
  EXPECT_EQ(game.Play(), "");
  EXPECT_EQ(game.looked_at(), 1);
  game.Use("mine", absl::StrReplaceAll(kYard, {{"walk, work", "work, walk"}}));
  game.Add(2, "day");
  EXPECT_EQ(game.Play(), "2: work, walk");
  EXPECT_EQ(game.answers[2].reason, Reason::kOutdated);
}

TEST(Match, TokensCarryPlansToAnotherMatchOrVersion) {
  Game first({.tokens = true});
  first.SetObjects("Pile: [a, b]");
  first.Add(1, "pay(1), visit(b)");
  first.Play();
  first.tick.changes.clear();
  first.Use("yard", kYard, "2");
  EXPECT_THAT(first.Play(), HasSubstr("FAILED_PRECONDITION"));

  const auto resume = [&](const std::string& version, const std::string& visit) {
    Game game;
    game.tick.changes.clear();
    game.Use("yard", absl::StrReplaceAll(kYard, {{"walk, look(p)", visit}}), version);
    game.SetObjects("Pile: [b, a]");
    game.Add(1, "pay(1), visit(b)");
    game.changes().restored = {{1, 40, first.tokens[1]}};
    game.changes().SetProgress(1, 40, {2});
    const std::string news = game.Play();
    return absl::StrCat(news, " #", game.plans[1]);
  };
  EXPECT_EQ(resume("1", "walk, look(p)"), " #0");
  EXPECT_EQ(resume("2", "walk,  look(p)"), " #0");
  EXPECT_EQ(resume("3", "work, look(p)"), "1: leave, work, look(b) #41");
}

TEST(Match, ABadTickChangesNothing) {
  Game game;
  game.SetObjects("Pile: [a]");
  game.Add(1, "day");
  game.Add(2, "day");
  game.Play();
  const Word size = game.Facts("size: {a: 1}").front();
  const Word raining = game.Facts("raining: true").front();
  const auto refused = [&](const std::function<void(Changes&)>& spoil) {
    game.tick.removed = {2};
    game.SetObjects("Pile: [b, a]");
    game.SetWorld("raining: true");
    game.Add(3, "day");
    spoil(game.changes());
    std::string error = game.Play();
    EXPECT_THAT(error, HasSubstr("INVALID_ARGUMENT"));
    EXPECT_EQ(game.Play(), "");
    EXPECT_EQ(game.looked_at(), 0);
    return error;
  };
  const std::vector<std::pair<std::string, std::function<void(Changes&)>>> mistakes = {
      {"removed: agent 9: there is no such", [&](Changes&) { game.tick.removed.push_back(9); }},
      {"removed: agent 2: there is no such", [&](Changes&) { game.tick.removed.push_back(2); }},
      {"this domain twice", [&](Changes& c) { game.tick.changes.push_back(c); }},
      {"two objects have the id 'a'", [](Changes& c) { c.objects->ids[0] = "a"; }},
      {"every object needs an id", [](Changes& c) { c.objects->ids.clear(); }},
      {"1 counts for 2 object types", [](Changes& c) { c.objects->counts = {2}; }},
      {"world: there is no variable number 99", [](Changes& c) { c.world.push_back(99); }},
      {"a key of `size` is 3, which is not a valid Pile",
       [&](Changes& c) {
         c.world = {size, 3, 1};
       }},
      {"`raining` is 2, which is not a valid bool",
       [&](Changes& c) {
         c.world = {raining, 2};
       }},
      {"the last fact, of `size`, is cut short",
       [&](Changes& c) {
         c.world = {size, 1};
       }},
      {"added: agent 1: there already is", [](Changes& c) { c.Add(1); }},
      {"added: agent 3: there already is", [](Changes& c) { c.Add(3); }},
      {"restored: agent 1: the token",
       [](Changes& c) {
         c.restored = {{1, 1, "junk"}};
       }},
      {"tasks: agent 1: there is no task",
       [](Changes& c) { c.SetTasks(1, std::vector<Word>{99}); }},
      {"tasks: the last agent's words are cut short",
       [](Changes& c) {
         c.tasks = {1, 0, -1};
       }},
      {"values: the last agent's words are cut short",
       [](Changes& c) {
         c.values = {1, 0};
       }},
      {"facts: agent 2: there is no such", [](Changes& c) { c.SetFacts(2, {}); }},
      {"`raining` is a world variable", [](Changes& c) { c.SetFacts(1, c.world); }},
      {"finished 3 steps, but its plan has 2", [](Changes& c) { c.SetProgress(1, 1, {3}); }},
      {"and begun another",
       [](Changes& c) {
         c.SetProgress(1, 1, {2, kUnderWay});
       }},
      {"but has no plan", [](Changes& c) { c.SetProgress(3, 0, {1}); }},
      {"sensed: agent 1: 'tired' is not a sensed value",
       [&](Changes& c) { c.SetSensed(1, game.Facts("tired: true")); }},
      {"bars: agent 1: there is no task", [](Changes& c) { c.SetBars(1, std::vector<Word>{99}); }},
      {"under_way: agent 2: there is no such",
       [](Changes& c) {
         c.under_way = {2, 1, 0};
       }},
      {"and some later ones, but its plan has 2",
       [](Changes& c) { c.SetProgress(1, 1, {.under_way = 2}); }},
      {"edits: there is no object number 2",
       [](Changes& c) {
         c.edits = {{2, "c"}};
       }},
      {"edits: there is no object number 0",
       [](Changes& c) {
         c.edits = {{0, ""}};
       }},
      {"edits: number 1 has had an object before",
       [](Changes& c) {
         c.edits = {{1, ""}, {1, "c"}};
       }},
      {"edits: number 1 is vacant",
       [](Changes& c) {
         c.edits = {{1, ""}, {1, ""}};
       }},
      {"removed: agent 2: there is no such", [&](Changes&) { game.tick.reset = true; }},
      {"`next` must be",
       [](Changes& c) {
         c.progress = {1, 1, 0, 256, 0};
       }},
  };
  for (const auto& [message, spoil] : mistakes) EXPECT_THAT(refused(spoil), HasSubstr(message));
  game.SetWorld("raining: true");
  EXPECT_EQ(game.Play(), "1: shelter; 2: shelter");
}

class CooperativeMatch : public testing::Test {
 protected:
  void SetUp() override {
    game.SetObjects("Pile: [a]");
    game.Add(2, "fetch");
    game.Add(1, "fetch");
    ASSERT_EQ(game.Play(), "1: " + fetch + "; 2: no_plan");
    ASSERT_EQ(game.Play(), "");
    ASSERT_FALSE(game.match.unsettled());
  }

  Game game{{.cooperative = true}};
  const std::string fetch = "claim(a), haul(a), release(a)";
};

TEST_F(CooperativeMatch, AReservationLastsUntilItsRelease) {
  game.Set(2, "noise: 1");
  game.Play();
  EXPECT_EQ(game.looked_at(), 0);
  game.Report(1, {2});
  game.SetWorld("taken: [a]");
  EXPECT_EQ(game.Play(), "");
  EXPECT_EQ(game.looked_at(), 2);
  game.Report(1, {3});
  game.SetWorld("taken: {a: false}");
  EXPECT_EQ(game.Play(), "1: done; 2: " + fetch);
}

TEST_F(CooperativeMatch, ARemovedAgentFreesWhatItWouldHaveClaimed) {
  game.tick.removed = {1};
  EXPECT_EQ(game.Play(), "2: " + fetch);
}

TEST_F(CooperativeMatch, ADroppedPlanKeepsItsReservationUntilTheNewOneIsAccepted) {
  game.SetTasks(1, "rest");
  EXPECT_EQ(game.Play(), "1: rest");
  EXPECT_TRUE(game.match.unsettled());
  EXPECT_EQ(game.Play(), "2: " + fetch);
}

TEST_F(CooperativeMatch, ADeclinedPlanLosesNoReservation) {
  const PlanNumber first = game.plans[1];
  game.SetTasks(1, "rest");
  EXPECT_EQ(game.Play(), "1: rest");
  game.changes().SetProgress(1, first, {1});
  game.SetWorld("taken: [a]");
  EXPECT_EQ(game.Play(), "1: release(a), rest");
  EXPECT_EQ(game.Play(), "");
}

TEST_F(CooperativeMatch, AgentsWhoNeedFactsDoNotTakeTurnsForEver) {
  game.SetTasks(1, "nearest");
  game.SetTasks(2, "nearest");
  EXPECT_EQ(game.Play(), "1: needs_facts; 2: needs_facts");
  game.Sense(1, "far: {a: 1}");
  EXPECT_EQ(game.Play(), "1: look(a)");
  game.Sense(2, "far: {a: 1}");
  EXPECT_EQ(game.Play(), "2: look(a)");
}

// Its names have other numbers than the yard's.
const std::string kCamp = R"yaml(
types: {Tent: object, Pile: object}
world: {dark: bool, "taken[Pile]": bool}
actions:
  rest: {}
  grab(Pile p): {when: "not taken[p]", effect: "taken[p] = true"}
  drop(Pile p): {effect: "taken[p] = false"}
tasks:
  steal: [{method: any, with: Pile p, do: "grab(p), drop(p)"}]
)yaml";

TEST_F(CooperativeMatch, TwoDomainsShareAReservation) {
  game.tick.removed = {2};
  game.Use("camp", kCamp);
  game.SetObjects("Tent: [t], Pile: [a, b]");
  game.Add(3, "steal");
  game.Add(4, "steal");
  EXPECT_EQ(game.Play(), "3: grab(b), drop(b); 4: no_plan");
  EXPECT_EQ(game.Play(), "");
  game.tick.removed = {1};
  EXPECT_EQ(game.Play(), "4: grab(a), drop(a)");
}

TEST_F(CooperativeMatch, DomainsThatClashAreRefused) {
  const auto play = [](Game& played, const std::string& before, const std::string& after) {
    played.tick.changes.clear();
    played.Use("camp", absl::StrReplaceAll(kCamp, {{before, after}}));
    return played.Play();
  };
  EXPECT_THAT(play(game, "dark: bool", "hour: float"),
              AllOf(HasSubstr("INVALID_ARGUMENT"), HasSubstr("share the world variable 'hour'")));
  EXPECT_THAT(play(game, "Pile: object", "Pile: Tent"), HasSubstr("share the type 'Pile'"));
  EXPECT_THAT(play(game, "Tent: object", "Worker: [ann]"), HasSubstr("share the type 'Worker'"));
  EXPECT_EQ(play(game, "dark: bool", "hour: int"), "");

  Game apart;
  apart.Play();
  EXPECT_EQ(play(apart, "dark: bool", "hour: float"), "");
}

}  // namespace
}  // namespace htn
