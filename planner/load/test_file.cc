#include "planner/load/test_file.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_replace.h"
#include "planner/base/input_limits.h"
#include "planner/base/literal.h"
#include "planner/base/text.h"
#include "planner/check/imports.h"
#include "planner/document/fields.h"
#include "planner/document/keys.h"
#include "planner/document/phrase.h"
#include "planner/model/names.h"

namespace htn {
namespace {

// Nothing for digits that only an id would have, such as `010`.
std::optional<std::string> NormalizeNumber(std::string_view text) {
  if (text.size() > 1 && text[0] == '0' && IsDigit(text[1])) return std::nullopt;
  if (const auto whole = ParseWhole<std::int64_t>(text)) return std::to_string(*whole);
  const std::optional<double> real =
      std::ranges::all_of(text, IsDigit) ? std::nullopt : ParseFloat(text);
  return real ? std::optional(SpellFloat(*real)) : std::nullopt;
}

std::string NormalizeScalar(std::string_view text) {
  const std::optional<std::string> content = Unquote(text);
  if (content) text = *content;
  if (const std::optional<bool> truth = ParseBool(text)) return *truth ? "true" : "false";
  if (auto number = NormalizeNumber(text); number && (!content || *number == text)) return *number;
  return SpellId(text);
}

std::string NormalizeCall(const CallText& call, std::string (*normalize)(std::string_view)) {
  std::string text(call.name);
  for (const std::string_view& argument : call.arguments) {
    text += Cat(&argument == call.arguments.data() ? "(" : ", ", normalize(argument));
  }
  return call.arguments.empty() ? text : text + ")";
}

std::string NormalizeArgument(std::string_view text) {
  const CallText call = SplitCall(text);
  return call.name == "vec3" && !call.arguments.empty() ? NormalizeCall(call, NormalizeScalar)
                                                        : NormalizeScalar(text);
}

void ReadExpectation(const Node& node, TestCase& test, Reporter& reporter) {
  if (!node.is_list()) {
    test.outcome = node.text;
    if (std::ranges::find(kExpectedOutcomes, node.text) != std::end(kExpectedOutcomes)) return;
    reporter.Error(node, Cat("expected a list of steps such as [reload, fire(orc)], or one of ",
                             ListOf(kExpectedOutcomes), ", but found ", Describe(node),
                             DidYouMean(node.text, kExpectedOutcomes)));
    return;
  }
  test.outcome = "found";
  const std::string text = JoinItems(node, reporter);
  for (const std::string_view step : SplitAtCommas(text)) {
    const std::string_view name = SplitCall(step).name;
    if (!IsName(absl::StrReplaceAll({name.data(), name.size()}, {{"-", "_"}}))) {  // As in HDDL.
      reporter.Error(
          node, Cat("expected a step such as 'reload' or 'fire(orc)', but found ", Cite(step)));
    }
    test.steps.push_back(NormalizeStep(step));
  }
}

// Moves the problem out of `node` unless there is an error, whose place is then still in it.
TestCase ReadCase(Node& node, std::span<const std::string_view> keys, Reporter& reporter) {
  TestCase test{.line = node.line, .column = node.column};
  const Fields fields(node, keys, "a test case", reporter);
  const Node* name = fields.Value("name");
  const Node* expect = fields.Value("expect");
  if (!fields.understood()) return test;
  if (name == nullptr || name->text.empty()) {
    reporter.Error(node, "this case needs a 'name'");
  } else if (expect == nullptr) {
    reporter.Error(node, "this case needs 'expect': a list of steps, [] for none, or no_plan");
  } else {
    test.name = name->text;
    ReadExpectation(*expect, test, reporter);
  }
  if (reporter.failed()) return test;
  test.problem = {.shape = Node::Shape::kMap, .line = node.line, .column = node.column};
  for (std::size_t i = 0; i < node.items.size(); i += 2) {
    if (std::ranges::find(kCaseKeys, node.items[i].text) != std::end(kCaseKeys)) continue;
    test.problem.items.push_back(std::move(node.items[i]));
    test.problem.items.push_back(std::move(node.items[i + 1]));
  }
  return test;
}

// Only the name is read here, because the rest needs the domain. Moves as `ReadCase` does.
StoryCase ReadStoryCase(Node& node, Reporter& reporter) {
  const Node* name = ValueOf(node, "name");
  if (name == nullptr || !name->is_scalar() || name->text.empty()) {
    reporter.Error(node, "this case needs a 'name'");
  }
  if (reporter.failed()) return {};
  return {name->text, std::move(node)};
}

}  // namespace

absl::StatusOr<TestFile> ReadTestFile(const std::string& file, Node document) {
  Reporter reporter(kMaxProblemErrors);
  const Fields fields(document, kTestFileKeys, "a test file", reporter);
  const Node* domain = fields.Value("domain");
  const Node* cases = fields.Value("cases");
  if (!fields.understood()) return reporter.AsStatus(file, document);
  TestFile result;
  if (domain == nullptr || domain->text.empty()) {
    reporter.Error(domain == nullptr ? document : *domain,
                   "a test file needs 'domain', the path of the domain's file");
  } else if (cases == nullptr || !cases->is_list() || cases->items.empty()) {
    reporter.Error(cases == nullptr ? document : *cases,
                   "a test file needs 'cases', a list whose items start with '- name:'");
  } else {
    result.domain = JoinPath(file, domain->text);
    std::vector<std::string_view> keys(std::begin(kCaseKeys), std::end(kCaseKeys));
    keys.insert(keys.end(), std::begin(kProblemKeys), std::end(kProblemKeys));
    for (Node& node : document.items[cases - document.items.data()].items) {
      if (ValueOf(node, "agents") != nullptr || ValueOf(node, "story") != nullptr) {
        result.stories.push_back(ReadStoryCase(node, reporter));
      } else {
        result.cases.push_back(ReadCase(node, keys, reporter));
      }
    }
  }
  if (reporter.failed()) return reporter.AsStatus(file, document);
  return result;
}

const Node* ValueOf(const Node& map, std::string_view key) {
  for (std::size_t i = 0; map.is_map() && i + 1 < map.items.size(); i += 2) {
    if (map.items[i].text == key) return &map.items[i + 1];
  }
  return nullptr;
}

std::string NormalizeStep(std::string_view step) {
  return NormalizeCall(SplitCall(Trim(step)), NormalizeArgument);
}

}  // namespace htn
