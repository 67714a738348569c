// The readers of problems and test files. An input is a byte that chooses the example whose domain
// it is for, a byte of options, and the text.
#include "planner/load/test_file.h"
#include "tests/fuzz/examples.h"
#include "tests/fuzz/exercise.h"
#include "tests/fuzz/target.h"
#include "wire/domain_files.h"

namespace htn::fuzz {
namespace {

constexpr char kAsJson = 8;
constexpr char kAsTestFile = 16;

bool ReadCases(const Example& example, const std::string& name, Node document) {
  const absl::StatusOr<TestFile> file = ReadTestFile(name, std::move(document));
  if (!file.ok()) return false;
  for (const TestCase& test : file->cases)
    ReadProblem(example.domain(), test.problem, name).IgnoreError();
  return true;
}

}  // namespace

std::vector<Seed> Seeds() {
  std::vector<Seed> seeds;
  for (std::size_t i = 0; i < Examples().size(); ++i) {
    const std::string header = {static_cast<char>(i), static_cast<char>(i % (2 * kAsJson))};
    seeds.push_back({header + ToJson(Examples()[i].document)});
  }
  for (const std::string& path : FindFiles("examples", ".test.yaml")) {
    seeds.push_back({std::string{0, kAsTestFile} + wire::ReadFile(path).value()});
  }
  return seeds;
}

bool Run(std::string_view input) {
  const Example& example = Examples()[TakeByte(input) % Examples().size()];
  const unsigned options = TakeByte(input);
  const std::string name = (options & kAsJson) != 0 ? "a.json" : "a.yaml";
  absl::StatusOr<Node> document = ParseDocument(name, input);
  if (!document.ok()) return false;
  if ((options & kAsTestFile) != 0) return ReadCases(example, name, *std::move(document));
  const absl::StatusOr<Problem> problem = ReadProblem(example.domain(), *document, name);
  if (problem.ok()) Solve(example.program, *problem, options);
  return problem.ok();
}

}  // namespace htn::fuzz
