// Several domains in one match.
#include <gmock/gmock.h>

#include "absl/strings/str_replace.h"
#include "tests/client/runner/game.h"

namespace htn::client {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// It shares some names with `kYard`, and declares them in another order.
constexpr const char* kDen = R"(domain: den
types:
  Cub: object
  Thing: object
  Mood: [calm, angry]
state:
  hunger: int
  mood: Mood
world:
  total: int
  taken[Thing]: bool
actions:
  snatch(Thing t):
    when: not taken[t]
    effect: taken[t] = true
  howl: {effect: total += 100}
  hide: {}
tasks:
  raid:
    - {method: any, with: Thing t, do: snatch(t)}
    - {method: sulk, do: hide}
)";

std::vector<SourceFile> Edited(const char* text, const char* from, const char* to) {
  return FilesOf(absl::StrReplaceAll(text, {{from, to}}));
}

class DomainsTest : public GameTest {
 protected:
  DomainsTest() : GameTest(FilesOf(kYard)) {}

  AgentId AddWolf(const char* tasks) { return runner.AddAgent(tasks, {.domain = "den"}); }
};
HTN_PLAY_IN(kEveryMode, DomainsTest);

TEST_P(DomainsTest, ShareObjectsAndWorldValues) {
  const Symbol log = runner.AddObject("Thing", "log");
  runner.SetWorld(runner.FindTable<bool, 1>("taken")(log), true);
  AddDomain(FilesOf(kDen));
  runner.AddObject("Cub", "pup");
  runner.AddObject("Thing", "stone");
  const AgentId fan = runner.AddAgent("cheer");
  const AgentId wolf = AddWolf("raid, howl");
  Play(4);
  EXPECT_THAT(successes_of[wolf], ElementsAre("snatch(stone)", "howl"));
  EXPECT_THAT(successes_of[fan], ElementsAre("cheer"));
  EXPECT_EQ(runner.activity(runner.AddAgent("fetch")), Activity::kPlanning);
  Sync();
  EXPECT_EQ(outcomes.back(), Outcome::kNoPlan);
}

TEST_P(DomainsTest, ShareFieldsSymbolsAndBindings) {
  const Field<Symbol> mood = runner.FindVariable<Symbol>("mood");
  const Symbol angry = runner.FindMember("Mood", "angry");
  ASSERT_EQ(runner.AddDomain(FilesOf(kDen)), absl::OkStatus());
  const AgentId wolf = AddWolf("hide");
  runner.Set(wolf, mood, angry);
  Play(1);
  EXPECT_EQ(runner.Get(wolf, mood), angry);
  EXPECT_THAT(successes, ElementsAre("hide"));
}

TEST_P(DomainsTest, ShareReservations) {
  AddDomain(FilesOf(kDen));
  for (const char* thing : {"log", "stone"}) runner.AddObject("Thing", thing);
  runner.AddAgent("claim(log)");
  const AgentId wolf = AddWolf("raid");
  Sync();
  EXPECT_EQ(runner.plan(wolf).at(0).text,
            GetParam().is_cooperative ? "snatch(stone)" : "snatch(log)");
}

TEST_P(DomainsTest, AddingOneDisturbsNoPlan) {
  ticks["tally(2)"] = 3;
  runner.AddAgent("chores");
  Play(2);
  AddDomain(FilesOf(kDen));
  Play(4);
  EXPECT_THAT(start_times, ElementsAre(0, 1, 4, 5));
  EXPECT_THAT(reasons, ElementsAre(Reason::kNone, Reason::kDone));
}

TEST_P(DomainsTest, AClashIsRefusedAndChangesNothing) {
  runner.AddAgent("chores");
  Play(1);
  const std::string before = runner.Save().value();
  const auto refusal = [&](const char* from, const char* to) {
    return std::string(runner.AddDomain(Edited(kDen, from, to)).message());
  };
  EXPECT_THAT(refusal("total: int", "total: float"),
              AllOf(HasSubstr("'total'"), HasSubstr("'yard'"), HasSubstr("'den'")));
  EXPECT_THAT(refusal("[calm, angry]", "[calm, wild]"), HasSubstr("the type 'Mood'"));
  EXPECT_THAT(refusal("Thing: object", "Thing: Cub"), HasSubstr("the type 'Thing'"));
  EXPECT_THAT(refusal("domain: den", "domain: yard"), HasSubstr("call UpdateDomain"));
  EXPECT_EQ(runner.Save().value(), before);
  Play(3);
  EXPECT_EQ(successes.size(), 4);
}

TEST_P(DomainsTest, ASharedDeclarationChangesInAllAtOnce) {
  AddDomain(FilesOf(kDen));
  ticks = {{"howl", 3}, {"hide", 3}};
  runner.AddAgent("hide");
  const AgentId wolf = AddWolf("howl");
  const Field<Symbol> mood = runner.FindVariable<Symbol>("mood");
  runner.Set(wolf, mood, runner.FindMember("Mood", "angry"));
  Play(1);
  const std::vector<std::vector<SourceFile>> both = {Edited(kDen, "[calm,", "[sad, calm,"),
                                                     Edited(kYard, "[calm,", "[sad, calm,")};
  EXPECT_THAT(std::string(runner.UpdateDomain(both[0]).message()), HasSubstr("the type 'Mood'"));
  ASSERT_EQ(runner.UpdateDomains(both), absl::OkStatus());
  EXPECT_EQ(runner.text(runner.Get(wolf, mood)), "angry");
  runner.Set(wolf, mood, runner.FindMember("Mood", "sad"));
  Play(2);
  EXPECT_THAT(successes, ElementsAre("hide", "howl"));
  EXPECT_THAT(stops, IsEmpty());
}

TEST_P(DomainsTest, OneBadDomainKeepsTheOthersFromBeingUpdated) {
  AddDomain(FilesOf(kDen));
  const std::vector<std::vector<SourceFile>> both = {Edited(kDen, "+= 100", "+= 7"),
                                                     FilesOf("domain: [")};
  EXPECT_FALSE(runner.UpdateDomains(both).ok());
  AddWolf("howl");
  Play(1);
  EXPECT_EQ(runner.GetWorld(Int("total")), 100);
}

TEST_P(DomainsTest, NamesEachMistake) {
  AddWolf("howl");
  EXPECT_EQ(Mistake(), "unknown domain 'den'; give it to AddDomain first");
  AddDomain(FilesOf(kDen));
  runner.Set(AddWolf(""), Int("count"), 1);
  EXPECT_THAT(Mistake(), HasSubstr("its domain 'den' has no 'count'"));
  AddWolf("chores");
  EXPECT_THAT(Mistake(), HasSubstr("'chores'"));
  EXPECT_EQ(runner.UpdateDomain(Edited(kDen, "domain: den", "domain: lair")).message(),
            "unknown domain 'lair'; give it to AddDomain first");
}

}  // namespace
}  // namespace htn::client
