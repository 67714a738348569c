#include "tests/fuzz/examples.h"

#include <algorithm>
#include <array>
#include <filesystem>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "htn/load.h"
#include "planner/load/test_file.h"
#include "tests/planner/live/tokens/frozen_tokens.h"
#include "wire/domain_files.h"

namespace htn::fuzz {

std::vector<std::string> FindFiles(const std::string& folder, const std::string& ending) {
  std::vector<std::string> paths;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (entry.path().string().ends_with(ending)) paths.push_back(entry.path());
  }
  std::sort(paths.begin(), paths.end());
  return paths;
}

const std::vector<Example>& Examples() {
  static const std::vector<Example> examples = [] {
    std::vector<Example> all;
    for (const std::string& path : FindFiles("examples", ".test.yaml")) {
      const TestFile file =
          ReadTestFile(path, ParseDocument(path, wire::ReadFile(path).value()).value()).value();
      const auto program = Compile(wire::LoadDomainFile(file.domain).domain);
      for (const TestCase& test : file.cases) {
        all.push_back(
            {program, test.problem, ReadProblem(DomainOf(*program), test.problem).value()});
      }
    }
    const std::array sources = {FrozenDomain()};
    const auto program = Compile(LoadDomain(sources).domain);
    for (const auto& [name, frozen] : FrozenTokens(1)) {
      const Node problem =
          ParseDocument(name, "plan: " + frozen.plan + "\n" + kFrozenObjects).value();
      all.push_back({program, problem, ReadProblem(DomainOf(*program), problem).value(),
                     frozen.version, frozen.token});
    }
    return all;
  }();
  return examples;
}

std::string ToJson(const Node& node) {
  if (node.is_null()) return "null";
  if (node.is_scalar()) {
    return absl::StrCat(
        "\"", absl::StrReplaceAll(node.text, {{"\\", "\\\\"}, {"\"", "\\\""}, {"\n", "\\n"}}),
        "\"");
  }
  std::string text = node.is_map() ? "{" : "[";
  for (std::size_t i = 0; i < node.items.size(); ++i) {
    absl::StrAppend(&text,
                    i == 0                        ? ""
                    : node.is_map() && i % 2 == 1 ? ": "
                                                  : ", ",
                    ToJson(node.items[i]));
  }
  return text + (node.is_map() ? "}" : "]");
}

}  // namespace htn::fuzz
