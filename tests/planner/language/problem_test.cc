#include "htn/problem.h"

#include <cmath>
#include <random>

#include "planner/base/input_limits.h"
#include "planner/document/keys.h"
#include "planner/load/test_file.h"
#include "planner/model/names.h"
#include "planner/model/spelling.h"
#include "tests/planner/language/support.h"

namespace htn {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

const std::string kObjects =
    "objects: {Soldier: [no], Enemy: [orc, 42, orc-7, 010], Cover: [wall]}\n";

const Domain& Guard() {
  static const auto domain = Load(kGuard).domain;
  return *domain;
}

absl::StatusOr<Problem> Read(const std::string& text) {
  const absl::StatusOr<Node> node = ParseDocument("p.yaml", text);
  return node.ok() ? ReadProblem(Guard(), *node, "p.yaml") : node.status();
}

Word Index(std::string_view variable) { return FindVariable(Guard(), variable).value_or(-1); }
std::string Message(const absl::Status& status) { return std::string{status.message()}; }

void ForgetLines(Node& node) {
  node.line = node.column = 0;
  for (Node& item : node.items) ForgetLines(item);
}

TEST(Problems, BecomeWords) {
  const auto problem = Read(kObjects + R"(plan: reload
objective: cheapest
seed: 18446744073709551615
state:
  {alert: wary, ammo: "3.0", alive: True, target: 010, here: [1, 2, -0.0], bag: {hostile: 1e3},
   sees: [[orc, wall]], hp: {no: 5}, night: true}
sensed: {path: {wall: 2}}
goal: {ammo: 0, sees: {42: [wall]}}
)");
  ASSERT_TRUE(problem.ok()) << problem.status();
  EXPECT_THAT(problem->world.objects.ids, ElementsAre("wall", "orc", "42", "orc-7", "010", "no"));
  EXPECT_THAT(problem->world.objects.counts, ElementsAre(1, 0, 4, 1));
  EXPECT_THAT(problem->values, ElementsAre(1, 0, 3, 0, 0, 1, 5, FromFloat(1), FromFloat(2), 0));
  EXPECT_THAT(problem->facts, ElementsAre(Index("bag"), 2, 1000, Index("path"), 1, FromFloat(2)));
  EXPECT_THAT(problem->world.facts,
              ElementsAre(Index("sees"), 2, 1, 1, Index("hp"), 6, 5, Index("night"), 1));
  EXPECT_THAT(problem->goal, ElementsAre(Index("ammo"), 0, Index("sees"), 3, 1, 1));
  EXPECT_EQ(ObjectiveName(problem->objective), "cheapest");
  EXPECT_EQ(problem->seed, ~std::uint64_t{0});
  EXPECT_EQ(SpellEntry(Guard(), problem->world.objects, problem->world.facts.data()),
            "sees[orc, wall]");
}

TEST(Problems, LiteralCallsNeedNoScript) {
  const auto problem = Read(kObjects +
                            "plan: [fire(42), fire('orc-7'), pause, reload(), mix(-1, 2, true, "
                            "calm, no, vec3(0, 0, 1))]");
  ASSERT_TRUE(problem.ok()) << problem.status();
  EXPECT_EQ(problem->script, nullptr);
  EXPECT_THAT(problem->calls,
              ElementsAre(1, 3, 1, 4, kPause, 0, 2, -1, FromFloat(2), 1, 0, 6, 0, 0, FromFloat(1)));
}

TEST(Problems, OtherCallsBecomeAScript) {
  const auto problem = Read(
      kObjects +
      R"(plan: fire(target), fire(e) for e in Enemy if e != "orc-7" and hp[orc] > 0, fire(42))");
  ASSERT_TRUE(problem.ok()) << problem.status();
  ASSERT_NE(problem->script, nullptr);
  EXPECT_TRUE(problem->calls.empty());
  const std::vector<Subtask>& subtasks = problem->script->subtasks;
  ASSERT_EQ(subtasks.size(), 3);
  EXPECT_EQ(subtasks[0].arguments[0].text, "target");
  EXPECT_EQ(subtasks[1].loops.at(0).local, 0);
  EXPECT_EQ(subtasks[2].arguments[0].value, 3);
  EXPECT_EQ(SpellLocation(Guard(), subtasks[0].location), "plan");
}

Node Text(std::string text) { return {.shape = Node::Shape::kScalar, .text = std::move(text)}; }

TEST(Problems, SpelledCallsReadBack) {
  const Objects objects = {{0, 0, 14, 0},
                           {"target", "null", "true", "calm", "1e3", "a, b)", "it's \"x\"\\", " ",
                            "\n\t\x01", "木材", "#1", "for", "-", "vec3"}};
  Node ids{.shape = Node::Shape::kList};
  for (const std::string& id : objects.ids) ids.items.push_back(Text(id));
  std::mt19937_64 random(1);
  const auto real = [&] {
    return FromFloat(std::ldexp(static_cast<Word>(random()), random() % 200 - 130));
  };
  for (int i = 0; i < 280; ++i) {
    const std::vector<Word> call = {
        2, static_cast<Word>(random()), real(), i % 2, i % 3, 1 + i % 14, real(), 0, real()};
    const std::string text = SpellCall(Guard(), i < 20 ? Objects{} : objects, call.data());
    const Node node{.shape = Node::Shape::kMap,
                    .items = {Text("plan"),
                              Text(text),
                              Text("objects"),
                              {.shape = Node::Shape::kMap, .items = {Text("Enemy"), ids}}}};
    const absl::StatusOr<Problem> problem = ReadProblem(Guard(), node);
    ASSERT_TRUE(problem.ok()) << text << problem.status();
    EXPECT_EQ(problem->calls, call) << text;
    EXPECT_EQ(CallSize(Guard(), 2), call.size());
  }
}

TEST(Problems, MistakesNameTheirPlace) {
  const std::pair<std::string, std::string> cases[] = {
      {"state: {amo: 1}", "p.yaml:2:9: error: unknown variable 'amo'; did you mean 'ammo'?"},
      {"state: {ammo: 2.5}",
       "2:15: error: expected a whole number of at most 64 bits, but found '2.5'"},
      {"state: {ammo: 3.0000000000000001}", "expected a whole number"},
      {"state: {ammo: }", "but found nothing"},
      {"state: {speed: .inf}", "expected a number"},
      {"state: {alive: no}", "expected true or false, but found 'no'"},
      {"state: {belief: 1.5}", "expected a probability from 0 to 1"},
      {"state: {here: [1, 2]}", "a vec3 has 3 numbers, but this list has 2"},
      {"state: {target: wall}", "expected an Enemy, but 'wall' is a Cover"},
      {"state: {target: goblin}", "unknown object 'goblin'; list it in 'objects', under Enemy"},
      {"state: {hp: 5}", "expected a map keyed by Unit for the table 'hp'"},
      {"state: {sees: [orc, wall]}", "each item of 'sees' is a list of 2 keys, but this one has 1"},
      {"state: {path: {wall: 1}}", "give it under 'sensed'"},
      {"objective: cheapst", "did you mean 'cheapest'?"},
      {"seed: -1", "expected a whole number from 0"},
      {"plan: fire(ork)", "2:12: error: unknown name 'ork'; did you mean 'orc'?"},
      {"plan: fire(orc-8)", "unknown object 'orc-8'; did you mean 'orc-7'?"},
      {"plan: fire(null)", "'null' cannot be an argument"},
      {"state: {speed: 0,5}", "2:16: error: inside {...} a comma ends the value"},
      {"state: {hp: {orc: 1,000}}", "2:19: error: inside {...} a comma ends the value"},
      {"plan: []", "there is nothing to plan"},
  };
  for (const auto& [text, message] : cases) {
    EXPECT_THAT(Message(Read(kObjects + text).status()), HasSubstr(message));
  }
  EXPECT_THAT(Message(Read("objects: {Enemy: [a], Unit: [a]}").status()),
              HasSubstr("'a' is already listed under Unit"));
}

TEST(Problems, MistakesAreReportedTogetherInOrder) {
  EXPECT_EQ(Message(Read("plan: relod\nstate: {amo: 1, alive: 2}").status()),
            "p.yaml:1:7: error: unknown action or task 'relod'; did you mean 'reload'?\n"
            "p.yaml:2:9: error: unknown variable 'amo'; did you mean 'ammo'?\n"
            "p.yaml:2:24: error: expected true or false, but found '2'");
  EXPECT_EQ(Message(Read("objects: {Enemi: [orc]}\nplan: fire(orc)").status()),
            "p.yaml:1:11: error: 'Enemi' is not an object type; did you mean 'Enemy'?");
  const std::string many = Message(Read("plan: " + Repeat("oops, ", 100)).status());
  EXPECT_EQ(SplitLines(many).size(), kMaxProblemErrors);
  EXPECT_THAT(many, testing::EndsWith("too many errors)"));
}

TEST(Problems, ProbabilityArgumentsAreInRange) {
  const auto domain = Load(kGuard + "  guess(float x, probability p): {}").domain;
  const auto read = [&](const std::string& text) {
    return Message(ReadProblem(*domain, *ParseDocument("p", text), "p").status());
  };
  EXPECT_EQ(read("plan: guess(50, 1), guess(0, 0)"), "");
  EXPECT_EQ(read("plan: guess(1, 50)"),
            "p:1:16: error: expected a probability from 0 to 1, but found '50'");
}

TEST(Problems, WithoutAFileMistakesNameTheField) {
  const std::pair<std::string, std::string> cases[] = {
      {"state: {sees: [[orc, wal]]}",
       "state.sees[0][1]: unknown object 'wal'; did you mean 'wall'?"},
      {"state: {hp: {orc: x}}", "state.hp.orc: expected a whole number"},
      {"plan: relod", "plan: unknown action or task 'relod'"},
  };
  for (const auto& [text, message] : cases) {
    Node node = *ParseDocument("", kObjects + text);
    ForgetLines(node);
    EXPECT_THAT(Message(ReadProblem(Guard(), node).status()), testing::StartsWith(message));
  }
}

TEST(Problems, ObjectsAreLimited) {
  Node node = *ParseDocument("", "objects: {Enemy: []}");
  node.items[1].items[1].items.resize(kMaxObjects + 1);
  EXPECT_THAT(Message(ReadProblem(Guard(), node).status()),
              HasSubstr("more objects than the limit of 1000000"));
}

absl::StatusOr<TestFile> ReadCases(const std::string& cases) {
  return ReadTestFile("tests/t.yaml", *ParseDocument("", "domain: ../d.yaml\ncases:\n" + cases));
}

TEST(TestFiles, RejoinAndNormaliseSteps) {
  const auto file = ReadCases(
      "- {name: a, plan: x, expect: [take(p2, 2.0), fire()]}\n- {name: b, plan: x, expect: "
      "no_plan}");
  ASSERT_TRUE(file.ok()) << file.status();
  EXPECT_EQ(file->domain, "d.yaml");
  EXPECT_THAT(file->cases.at(0).steps, ElementsAre("take(p2, 2)", "fire"));
  EXPECT_EQ(file->cases.at(0).problem.items.size(), 2);
  EXPECT_EQ(file->cases.at(1).outcome, "no_plan");
  EXPECT_EQ(file->cases.at(1).line, 4);
  EXPECT_EQ(NormalizeStep(" f ( 'a',42,orc-7, 010,True, vec3(1.0,0.50,-0) )"),
            NormalizeStep(R"(f(a, "42", "orc-7", "010", true, vec3(1, 0.5, 0)))"));
  EXPECT_NE(NormalizeStep("f(010)"), NormalizeStep("f(10)"));
  EXPECT_NE(NormalizeStep("f(9007199254740993)"), NormalizeStep("f(9007199254740992)"));
}

TEST(TestFiles, MistakesNameTheirPlace) {
  EXPECT_THAT(
      Message(ReadCases("- {name: a, expect: noplan}").status()),
      testing::AllOf(HasSubstr("tests/t.yaml:3:21: error:"), HasSubstr("did you mean 'no_plan'?")));
  EXPECT_THAT(Message(ReadCases("- {name: a, plan: x}").status()), HasSubstr("needs 'expect'"));
  EXPECT_THAT(Message(ReadCases("- {name: a, expect: [go(a]}").status()),
              HasSubstr("expected a step"));
  EXPECT_THAT(Message(ReadCases("").status()), HasSubstr("needs 'cases'"));
}

TEST(TestFiles, MistakesAreReportedTogether) {
  const std::string message =
      Message(ReadCases("- {name: a}\n- {name: b, expect: []}\n- {expect: []}\n- oops").status());
  EXPECT_THAT(SplitLines(message), ElementsAre(HasSubstr(":3:3: error: this case needs 'expect'"),
                                               HasSubstr(":5:3: error: this case needs a 'name'"),
                                               HasSubstr(":6:3: error: expected a test case")));
}

// The keys of the map, or the items of the list, at `path` in a schema.
std::vector<std::string> SchemaWords(const std::string& name,
                                     const std::vector<std::string>& path) {
  Node node = *ParseDocument(name, *ReadFile("schema/" + name + ".schema.json"));
  for (const std::string& key : path) {
    Node child;
    for (std::size_t i = 0; i < node.items.size(); i += 2) {
      if (node.items[i].text == key) child = node.items[i + 1];
    }
    node = std::move(child);
  }
  std::vector<std::string> words;
  for (std::size_t i = 0; i < node.items.size(); i += node.is_map() ? 2 : 1)
    words.push_back(node.items[i].text);
  return words;
}

TEST(Schemas, HaveTheReadersKeys) {
  using testing::UnorderedElementsAreArray;
  std::vector<std::string_view> case_keys(std::begin(kCaseKeys), std::end(kCaseKeys));
  case_keys.insert(case_keys.end(), std::begin(kProblemKeys), std::end(kProblemKeys));
  const struct {
    std::string schema;
    std::vector<std::string> path;
    std::span<const std::string_view> words;
  } lists[] = {
      {"domain", {"properties"}, kDomainKeys},
      {"domain", {"definitions", "action", "properties"}, kActionKeys},
      {"domain", {"definitions", "method", "properties"}, kMethodKeys},
      {"domain", {"definitions", "node", "properties"}, kTreeNodeKeys},
      {"domain", {"definitions", "pick", "properties"}, kPickKeys},
      {"problem", {"properties"}, kProblemKeys},
      {"problem", {"properties", "objective", "enum"}, kObjectiveNames},
      {"test", {"properties"}, kTestFileKeys},
      {"test", {"definitions", "case", "properties"}, case_keys},
      {"test", {"definitions", "outcome", "enum"}, kExpectedOutcomes},
      {"test", {"definitions", "story", "properties"}, kStoryKeys},
      {"test", {"definitions", "agent", "properties"}, kStoryAgentKeys},
      {"test", {"definitions", "line", "properties"}, kStoryLineKeys},
  };
  for (const auto& list : lists) {
    EXPECT_THAT(SchemaWords(list.schema, list.path),
                UnorderedElementsAreArray(list.words.begin(), list.words.end()));
  }
}

}  // namespace
}  // namespace htn
