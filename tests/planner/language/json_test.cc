#include <random>

#include "planner/document/notation.h"
#include "tests/planner/language/support.h"

namespace htn {
namespace {

using testing::ElementsAre;
using testing::StartsWith;

std::string Show(const Node& node, bool places) {
  std::string text =
      Cat("(", static_cast<int>(node.shape), static_cast<int>(node.style), " ", node.text);
  if (places) text += Cat(" ", node.line, ":", node.column, "@", node.offset);
  for (const Node& item : node.items) text += Show(item, places);
  return text + ")";
}

// The nodes, or the error.
std::string Read(const std::string& file, const std::string& text, bool places = false) {
  const absl::StatusOr<Node> node = ParseDocument(file, text, 7);
  return node.ok() ? Show(*node, places) : std::string{node.status().message()};
}

TEST(Json, IsChosenByTheFilesName) {
  for (const char* file : {"p.json", "a.b/P.JSON", "p.jsonl"}) {
    EXPECT_EQ(NotationOf(file), Notation::kJson) << file;
  }
  for (const char* file : {"", "json", "p.json.yaml", "a.json/p"}) {
    EXPECT_EQ(NotationOf(file), Notation::kYaml) << file;
  }
}

TEST(Json, GivesTheNodesAndPlacesThatYamlDoes) {
  const std::string clean =
      "{\"a\": [1, -2.5e3, true, null, [], \"木 \\u00e9\", \"\\\\\", \"\\\"q\\\"\"],\r\n"
      " \"b\":{\"\":\"null\", \"<<\": {}}}";
  const std::string_view pieces = "{}[]\":, \n#ab1-\\";
  std::mt19937 random(1);
  int compared = 0;
  for (int i = 0; i < 5000; ++i) {
    std::string text = (i % 2 == 0 ? "" : "\ufeff") + clean;
    text.replace(random() % text.size(), random() % 2, random() % 2,
                 pieces[random() % pieces.size()]);
    const std::string json = Read("p.json", text, true);
    if (json.starts_with("p.json:")) continue;
    ASSERT_EQ(json, Read("p.yaml", text, true)) << text;
    ++compared;
  }
  EXPECT_GT(compared, 1000);
}

TEST(Yaml, ARunOfEscapedSingleQuotesKeepsItsLengthAndWhatFollows) {
  for (const int count : {0, 1, 2, 3, 60}) {
    const std::string read(count, '\'');
    const std::string written(2 * count, '\'');
    const std::string file = Cat("\xef\xbb\xbf- é\r\n- '", written, "a", written, "\r\n  ", written,
                                 "b'\n- '", written, "'");
    const Node list = ParseDocument("a.yaml", file).value();
    EXPECT_EQ(list.items.at(1).text, Cat(read, "a", read, " ", read, "b"));
    EXPECT_EQ(list.items.at(2).text, read);
  }
}

TEST(Json, AsPeopleSaveItGivesTheCleanResult) {
  const std::string clean = Read("p.json", R"({"a": [1, "😀"], "b": null})");
  ASSERT_THAT(clean, StartsWith("("));
  for (const char* text : {"\ufeff{\r\n\t\"a\":\t[1, \"😀\"],\r\n\t\"b\": null\r\n}\r\n",
                           R"({"a": [1, "\ud83d\ude00",], "b": null,})",
                           "// \"x\"\n{\"a\": /* \\ */ [1, \"😀\"], // y\n\"b\": null} // z"}) {
    EXPECT_EQ(Read("p.json", text), clean) << text;
  }
}

TEST(Json, MistakesNameTheirCauseAndPlace) {
  const std::string invalid = ": error: invalid JSON: ";
  const std::pair<std::string, std::string> cases[] = {
      {R"({"a": 1, "a": 2})", "7:10: error: duplicate key 'a'"},
      {"{\"é\": 1\n \"b\": 2}", "8:2" + invalid + "expected ',' or '}', but found '\"'"},
      {"[1, 2", "7:6" + invalid + "expected ',' or ']', but found the end"},
      {"{plan: 1}", "7:2" + invalid + "expected a key in double quotes, but found 'plan'"},
      {"{'a': 1}", "7:2" + invalid + "expected a key in double quotes, but found '''; use plain"},
      {"[True]", "7:2" + invalid + "expected a value, but found 'True'; write text in double"},
      {"[fight]", "7:2" + invalid + "expected a value, but found 'fight'"},
      {"# a\n{}", "7:1" + invalid + "expected a value, but found '#'; a comment starts with '//'"},
      {"{}\n{}", "8:1" + invalid + "expected nothing after the first value"},
      {R"(["lib\move"])", "7:6" + invalid + "text needs its closing quote on the same line, with"},
      {"[1e999]", "7:2" + invalid + "this number is too large"},
      {" // a", "7:1: error: there is no JSON value here"},
      {"[\"\xe9\"]", "7:3: error: the file is not UTF-8"},
      {Repeat("[", 100'000), "7:129: error: lists and maps nest deeper than the limit of 128"},
  };
  for (const auto& [text, message] : cases) {
    EXPECT_THAT(Read("p.json", text), StartsWith("p.json:" + message));
  }
  for (const char* half : {R"(["\ud800"])", R"(["\udc00"])"}) {
    EXPECT_THAT(Read("p.json", half), testing::HasSubstr("half of a surrogate pair"));
  }
}

TEST(Json, DomainsHaveNoLimitOnALineAndPlaceErrorsInsideText) {
  const std::string text = "{\"domain\": \"d\"," + std::string(2 << 20, ' ') + "\n" +
                           R"("actions": {"\u00e9": {"when": "1 >\t0 and oops"}}})";
  EXPECT_THAT(Messages(LoadDomain(std::vector<SourceFile>{{"d.json", text}})),
              ElementsAre(R"(oops"}}} => unknown name 'oops')"));
}

}  // namespace
}  // namespace htn
