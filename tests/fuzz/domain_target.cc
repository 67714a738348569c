// The domain reader. An input is files separated by form feeds, each after a line with its path.
#include <functional>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "tests/fuzz/examples.h"
#include "tests/fuzz/exercise.h"
#include "tests/fuzz/target.h"
#include "wire/domain_files.h"

namespace htn::fuzz {

std::vector<Seed> Seeds() {
  std::vector<Seed> seeds = {
      {"a.yaml\ndomain: a\nactions:\n  x: &same {cost: 2}\n  y: {<<: *same}\n"}};
  for (const char* folder : {"examples", "bench/workloads"}) {
    for (const std::string& path : FindFiles(folder, ".htn.yaml")) {
      const LoadedDomain loaded = wire::LoadDomainFile(path);
      if (loaded.domain == nullptr) continue;  // It is only ever imported.
      const std::vector<SourceFile> files = wire::PortableFiles(*loaded.domain).value();
      std::string imports;
      for (const SourceFile& file : std::span(files).subspan(1)) {
        absl::StrAppend(&imports, "\f", file.path, "\n", file.text);
      }
      const std::string& root = files.front().text;
      seeds.push_back({absl::StrCat("a.yaml\n", root, imports)});
      seeds.push_back(
          {absl::StrCat("a.json\n", ToJson(ParseDocument(path, root).value()), imports)});
    }
  }
  return seeds;
}

bool Run(std::string_view input) {
  const std::vector<std::string> parts = absl::StrSplit(std::string(input), '\f');
  std::vector<SourceFile> files;
  for (const std::string& part : parts) {
    const std::pair<std::string, std::string> file = absl::StrSplit(part, absl::MaxSplits('\n', 1));
    files.push_back({file.first, file.second});
  }
  const auto program = Load(files);
  if (program != nullptr) SolveAny(program, std::hash<std::string_view>()(input));
  return program != nullptr;
}

}  // namespace htn::fuzz
