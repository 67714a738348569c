#include "planner/load/story.h"

#include <map>

#include "planner/load/test_file.h"
#include "tests/planner/language/support.h"

namespace htn {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

absl::StatusOr<std::shared_ptr<const Domain>> LoadByPath(const std::string& path) {
  static const std::map<std::string, std::string> kFiles = {
      {"t/guard.yaml", kGuard + "tasks: {fight: [{method: m, do: reload}]}"},
      {"t/guard2.yaml", kGuard + "  duck: {}"},
      {"t/cat.yaml",
       "{domain: cat, types: {Mouse: object}, state: {fed: bool}, "
       "world: {milk: int}, actions: {nap: {}}}"}};
  const auto found = kFiles.find(path);
  if (found == kFiles.end()) return absl::NotFoundError("no such file");
  return Load(found->second).domain;
}

// `keys` are the case's, on one line.
absl::StatusOr<Story> ReadStoryWith(const std::string& keys) {
  return ReadStory("t/s.yaml", *ParseDocument("", "{" + keys + "}"), *LoadByPath("t/guard.yaml"),
                   LoadByPath);
}

std::string Lines(const std::string& lines) {
  return "objects: {Enemy: [orc], Cover: [wall]}, agents: {ann: {plan: fight}}, story: [" + lines +
         "]";
}

template <typename Command>
Command Last(const std::string& lines) {
  const absl::StatusOr<Story> story = ReadStoryWith(Lines(lines));
  EXPECT_TRUE(story.ok()) << story.status();
  return story.ok() ? std::get<Command>(story->lines.back().command) : Command();
}

TEST(Stories, AreKeptApartFromAFilesProblems) {
  const auto read = [](const std::string& cases) {
    return ReadTestFile("t.yaml", *ParseDocument("", "{domain: d, cases: [" + cases + "]}"));
  };
  const auto file = read("{name: a, story: [wait: 1]}, {name: b, plan: x, expect: []}");
  ASSERT_TRUE(file.ok()) << file.status();
  EXPECT_THAT(file->stories, ElementsAre(testing::Field(&StoryCase::name, "a")));
  EXPECT_THAT(file->cases, ElementsAre(testing::Field(&TestCase::name, "b")));
  EXPECT_THAT(read("{story: [wait: 1]}").status().ToString(), HasSubstr("needs a 'name'"));
}

TEST(Stories, SecondsBecomeWholeTicks) {
  for (const auto& [seconds, ticks] : std::map<std::string, int>{
           {"0", 0}, {"0.01", 1}, {"0.3", 3}, {"0.7", 7}, {"1.25", 13}, {"1e5", 1'000'000}}) {
    EXPECT_EQ(Last<Story::Wait>("wait: " + seconds).ticks, ticks) << seconds;
  }
  const auto story =
      ReadStoryWith("takes: {reload: 1.1, fire: forever, mix: 0}, " + Lines("wait: 1"));
  ASSERT_TRUE(story.ok()) << story.status();
  EXPECT_EQ(story->takes, (std::map<std::string, std::int64_t>{
                              {"reload", 11}, {"fire", Story::kForever}, {"mix", 1}}));
}

TEST(Stories, FactsGoByName) {
  const auto facts =
      Last<Story::Set>("set: {world: {sees: [[orc, wall]]}, ann: {bag: {wary: 2}, target: null}}")
          .facts;
  ASSERT_EQ(facts.size(), 3);
  EXPECT_EQ(Cat(facts[0].agent, facts[0].variable, " ", facts[0].keys.at(0).name, " ",
                facts[0].keys.at(1).name, " ", facts[0].value.words[0]),
            "sees orc wall 1");
  EXPECT_EQ(Cat(facts[1].agent, " ", facts[1].keys.at(0).enum_name, " ", facts[1].keys.at(0).name,
                " ", facts[1].value.words[0]),
            "ann Alert wary 2");
  EXPECT_EQ(facts[2].value.kind, Kind::kObject);
  EXPECT_THAT(facts[2].value.name, IsEmpty());
}

TEST(Stories, StepsHaveOneSpelling) {
  EXPECT_THAT(
      Last<Story::Began>("began: {ann: [reload(), \"mix(1e1,2.0,True,calm,'orc',[1,0.50,0])\"]}")
          .expected.at(0)
          .steps,
      ElementsAre("reload", "mix(10, 2, true, calm, orc, vec3(1, 0.5, 0))"));
}

TEST(Stories, StepsMayNameWhatIsGoneOrYetToCome) {
  EXPECT_THAT(Last<Story::Began>("remove: [orc], leave: [ann], began: {ann: [fire(orc)]}")
                  .expected.at(0)
                  .steps,
              ElementsAre("fire(orc)"));
  const auto story = ReadStoryWith(
      "takes: {duck: 1, nap: 1}, state: {milk: 2}, " +
      Lines("fail: [fire(troll), fire, duck], add: {Enemy: [troll]}, push: guard2.yaml, "
            "join: {tom: {plan: nap, domain: cat.yaml}}"));
  ASSERT_TRUE(story.ok()) << story.status();
  EXPECT_EQ(story->domains.size(), 2);
  EXPECT_THAT(std::get<Story::Fail>(story->lines.at(4).command).calls,
              ElementsAre("fire(troll)", "fire", "duck"));
}

TEST(Stories, MistakesNameTheirPlace) {
  const struct {
    std::string keys;
    std::string place;  // The text from the error's column on.
    std::string message;
  } mistakes[] = {
      {"agents: {}", "{agents", "needs 'story'"},
      {"expect: [], " + Lines("wait: 1"), "expect", "unknown key 'expect' in a story"},
      {"objective: cheepest, " + Lines("wait: 1"), "cheepest", "did you mean 'cheapest'?"},
      {"cooperative: 2, " + Lines("wait: 1"), "2", "true or false"},
      {"state: {ammo: 1}, " + Lines("wait: 1"), "ammo", "belongs to an agent"},
      {"takes: {relaod: 1}, " + Lines("wait: 1"), "relaod", "did you mean 'reload'?"},
      {"takes: {fight: 1}, " + Lines("wait: 1"), "fight", "a task, not an action"},
      {"takes: {fire(orc): 1}, " + Lines("wait: 1"), "fire(orc)", "without arguments"},
      {"takes: {fire: forver}, " + Lines("wait: 1"), "forver", "did you mean 'forever'?"},
      {Lines("wiat: 1"), "wiat", "did you mean 'wait'?"},
      {Lines("reload"), "reload", "expected a line of a story"},
      {Lines("reload: false"), "false", "expected true"},
      {Lines("{wait: 1, reload: true}"), "reload", "a line has one key"},
      {Lines("{wait: 0,5}"), "0,5", "write numbers as 0.5"},
      {Lines("wait: -1"), "-1", "seconds from 0 to 100000"},
      {Lines("wait: 1e300"), "1e300", "seconds from 0 to 100000"},
      {Lines("wait: forever"), "forever", "seconds from 0 to 100000"},
      {Lines("wait: 60000, wait: 50000"), "50000", "longer than the limit of 100000 seconds"},
      {Lines("set: {anne: {ammo: 1}}"), "anne", "did you mean 'ann'?"},
      {Lines("set: {wrold: {night: true}}"), "wrold", "did you mean 'world'?"},
      {Lines("set: {ann: {amo: 1}}"), "amo", "did you mean 'ammo'?"},
      {Lines("set: {ann: {ammo: many}}"), "many", "expected a whole number"},
      {Lines("set: {ann: {night: true}}"), "night", "belongs to the world"},
      {Lines("set: {world: {path: {wall: 1}}}"), "path", "is a sensed value"},
      {Lines("set: {world: {sees: []}}"), "sees", "names no entry"},
      {Lines("sense: {night: true}"), "night", "belongs to the world"},
      {Lines("remove: [orc], set: {ann: {target: orc}}"), "orc}}", "unknown object 'orc'"},
      {Lines("remove: [ork]"), "ork", "did you mean 'orc'?"},
      {Lines("add: {Enemy: [orc]}"), "orc]}]", "already an object"},
      {Lines("add: {Enmy: [troll]}"), "Enmy", "did you mean 'Enemy'?"},
      {Lines("join: {ann: {plan: fight}}"), "ann: {plan: fight}}]", "already an agent"},
      {Lines("join: {world: {plan: fight}}"), "world", "cannot be called 'world'"},
      {Lines("join: {bob: {}}"), "bob", "needs 'plan'"},
      {Lines("join: {bob: {plan: fight, seed: -1}}"), "-1", "a whole number"},
      {Lines("join: {bob: {plan: fight, domain: cat.yaml}}"), "fight, domain",
       "unknown action or task 'fight'"},
      {Lines("join: {bob: {plan: nap, domain: dog.yaml}}"), "dog", "no such file"},
      {Lines("join: {bob: {plan: duck, domain: guard2.yaml}}"), "guard2", "use 'push'"},
      {Lines("join: {bob: {plan: nap, domain: cat.yaml}}, set: {world: {mlik: 1}}"), "mlik",
       "did you mean 'milk'?"},
      {Lines("leave: [ann], order: {ann: fight}"), "ann: fight", "has left"},
      {Lines("order: {ann: figth}"), "figth", "did you mean 'fight'?"},
      {Lines("order: {ann: fight, reload}"), "reload", "put the calls in [...]"},
      {Lines("order: {ann: fire(troll)}, add: {Enemy: [troll]}"), "troll)", "unknown object"},
      {Lines("fail: [fire(wall)]"), "wall)", "but 'wall' is a Cover"},
      {Lines("push: cat.yaml"), "cat", "a new version keeps its name"},
      {Lines("doing: {ann: [reload, fier(orc)]}"), "fier", "did you mean 'fire'?"},
      {Lines("doing: {ann: [fire]}"), "fire", "takes 1 argument"},
      {Lines("doing: {}"), "doing", "checks nothing"},
      {Lines("began: {bob: []}"), "bob", "unknown agent 'bob'; here you can name ann"},
  };
  for (const auto& [keys, place, message] : mistakes) {
    const absl::Status status = ReadStoryWith(keys).status();
    EXPECT_TRUE(absl::IsInvalidArgument(status)) << keys;
    EXPECT_THAT(std::string(status.message()),
                testing::AllOf(testing::StartsWith(
                                   Cat("t/s.yaml:1:", ("{" + keys).find(place) + 1, ": error: ")),
                               HasSubstr(message)))
        << keys;
  }
}

}  // namespace
}  // namespace htn
