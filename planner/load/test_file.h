// A test file: problems for one domain, each with the answer that its author expects, and stories.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "htn/document.h"

namespace htn {

struct TestCase {
  std::string name;
  int line = 0;
  int column = 0;
  Node problem;  // For `ReadProblem`: the case without its `name` and `expect`.
  // "found", "no_plan", "needs_facts", "budget_exhausted" or "error".
  std::string outcome;
  std::vector<std::string> steps;  // Of "found"; each has been through `NormalizeStep`.
};

// A case that has `agents` or a `story`.
struct StoryCase {
  std::string name;
  Node node;  // For `ReadStory`: the whole case.
};

// It has at least one case or story.
struct TestFile {
  std::string domain;  // Its path, joined to the test file's folder and normalised.
  std::vector<TestCase> cases;
  std::vector<StoryCase> stories;
};

// A mistake gives INVALID_ARGUMENT, with a message that starts "file:line:column: error: ".
absl::StatusOr<TestFile> ReadTestFile(const std::string& file, Node document);

// The value of `key` in `map`, or null if it is not a map that has the key.
const Node* ValueOf(const Node& map, std::string_view key);

// One spelling for a step however it is spaced or quoted and however its numbers are written:
// `take( "p2",2.0 )` becomes `take(p2, 2)`. Normalise both steps before comparing them.
std::string NormalizeStep(std::string_view step);

}  // namespace htn
