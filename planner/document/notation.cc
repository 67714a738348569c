#include "planner/document/notation.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "planner/base/input_limits.h"
#include "planner/base/text.h"
#include "planner/document/json_reader.h"
#include "planner/document/reporter.h"
#include "planner/document/yaml_reader.h"

namespace htn {

Notation NotationOf(std::string_view file) {
  const std::string_view extension = file.substr(std::min(file.rfind('.'), file.size()));
  if (EqualIgnoringCase(extension, ".hddl") || EqualIgnoringCase(extension, ".pddl")) {
    return Notation::kHddl;
  }
  const bool json = EqualIgnoringCase(extension, ".json") || EqualIgnoringCase(extension, ".jsonl");
  return json ? Notation::kJson : Notation::kYaml;
}

absl::StatusOr<Node> ParseDocumentAs(Notation notation, const std::string& file,
                                     std::string_view text, int first_line) {
  Reporter reporter(kMaxProblemErrors);
  reporter.Enter(0, text);
  std::size_t alias_bytes_left = kMaxAliasBytes;
  std::optional<Node> root;
  if (text.size() > kMaxDocumentBytes) {
    reporter.Error(Location{0, first_line, 1},
                   Cat("the file is larger than the limit of ", kMaxDocumentBytes >> 20, " MiB"));
  } else if (notation == Notation::kHddl) {
    root = {.shape = Node::Shape::kMap, .line = first_line, .column = 1};
    root->items.push_back({.shape = Node::Shape::kScalar, .text = "hddl"});
    root->items.push_back({.shape = Node::Shape::kScalar,
                           .text = std::string(text),
                           .line = first_line,
                           .column = 1});
  } else if (notation == Notation::kJson) {
    root = ReadJson(reporter, first_line);
  } else {
    root = ReadYaml(reporter, alias_bytes_left, first_line);
  }
  if (!root || reporter.failed()) return reporter.AsStatus(file, {});
  return *std::move(root);
}

void MendHddlComments(std::string& text) {
  for (std::size_t at = 0; (at = text.find(';', at)) != std::string::npos;) {
    const std::string_view line(text.data(), std::min(text.find_first_of("\r\n", at), text.size()));
    while ((at += ValidLength(line.substr(at))) < line.size()) text[at] = '?';
  }
}

}  // namespace htn
