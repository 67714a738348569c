// The reference planner itself, against the plans that the examples' authors expect.
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <iterator>

#include "htn/load.h"
#include "planner/load/test_file.h"
#include "tests/property/compare/reply.h"

namespace htn::property {
namespace {

std::string ReadFile(const std::string& path) {
  std::ifstream file(path);
  return {std::istreambuf_iterator<char>(file), {}};
}

void ExpectCase(const Domain& domain, const TestCase& test) {
  SCOPED_TRACE(test.name);
  const absl::StatusOr<Problem> problem = ReadProblem(domain, test.problem);
  ASSERT_TRUE(problem.ok()) << problem.status();
  const reference::Solution solution = reference::Solve(domain, *problem, {.work = 10'000'000});
  EXPECT_EQ(solution.ending,
            test.outcome == "found" ? reference::Ending::kFound : reference::Ending::kNoPlan);
  std::vector<std::string> steps = SpellCalls(domain, problem->world.objects, solution.steps);
  for (std::string& step : steps) step = NormalizeStep(step);
  EXPECT_EQ(steps, test.steps);
}

TEST(Reference, PassesTheExampleTests) {
  int cases = 0;
  for (const auto& entry : std::filesystem::directory_iterator("examples/domains")) {
    const std::string path = entry.path();
    if (!path.ends_with(".test.yaml")) continue;
    const absl::StatusOr<Node> document = ParseDocument(path, ReadFile(path));
    ASSERT_TRUE(document.ok()) << document.status();
    const absl::StatusOr<TestFile> file = ReadTestFile(path, *document);
    ASSERT_TRUE(file.ok()) << file.status();
    const LoadedDomain loaded = LoadDomain(file->domain, ReadFile);
    ASSERT_NE(loaded.domain, nullptr) << FormatDiagnostics(loaded.diagnostics);
    for (const TestCase& test : file->cases) ExpectCase(*loaded.domain, test);
    cases += static_cast<int>(file->cases.size());
  }
  EXPECT_GE(cases, 30);
}

}  // namespace
}  // namespace htn::property
