#include "bench/probe/scene.h"

#include <algorithm>
#include <fstream>
#include <string_view>
#include <utility>

#include "absl/strings/numbers.h"
#include "bench/check.h"
#include "client/domain_files.h"

namespace htn::bench {
namespace {

// The key `objects` and its value, or nothing.
std::span<const Node> ObjectsEntry(const Node& problem) {
  for (std::size_t key = 0; key < problem.items.size(); key += 2) {
    if (problem.items[key].text == "objects") return std::span(problem.items).subspan(key, 2);
  }
  return {};
}

}  // namespace

Settings::Settings(std::span<char* const> arguments) {
  for (const std::string_view argument : arguments) {
    const std::size_t sign = std::min(argument.find('='), argument.size());
    values_.emplace(argument.substr(0, sign), argument.substr(std::min(sign + 1, argument.size())));
  }
}

const std::string& Settings::Text(const std::string& name) const {
  if (!Has(name)) Check(absl::InvalidArgumentError("this probe needs " + name + "=VALUE"));
  return values_.at(name);
}

double Settings::Number(const std::string& name) const {
  double number = 0;
  if (!absl::SimpleAtod(Text(name), &number) || !(number > 0)) {
    Check(absl::InvalidArgumentError(name + " must be a positive number"));
  }
  return number;
}

Scene::Scene(const Settings& settings, const std::string& file)
    : domain(Checked(client::DomainOrErrors(client::LoadDomainFile(settings.Text("domain"))))) {
  const std::string& path = settings.Text(file);
  std::ifstream lines(path);
  for (std::string line; std::getline(lines, line);) {
    nodes.push_back(Checked(ParseDocument(path, line, static_cast<int>(nodes.size()) + 1)));
    Node whole = nodes.back();
    if (ObjectsEntry(whole).empty()) {
      const std::span<const Node> objects = ObjectsEntry(nodes.front());
      whole.items.insert(whole.items.end(), objects.begin(), objects.end());
    }
    problems.push_back(Checked(ReadProblem(*domain, whole, path)));
    if (problems.size() > 1) problems.back().world = {};
  }
  if (problems.empty()) Check(absl::InvalidArgumentError(path + " holds no problems"));
}

}  // namespace htn::bench
