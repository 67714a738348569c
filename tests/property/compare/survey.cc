#include "tests/property/compare/survey.h"

#include <cstdio>
#include <map>
#include <utility>

#include "absl/debugging/failure_signal_handler.h"
#include "tests/property/generate/yaml.h"

namespace htn::property {
namespace {

std::string last_words;  // Names the seed under way, should the planner crash on it.

void NameTheSeedOnACrash() {
  absl::FailureSignalHandlerOptions options;
  options.call_previous_handler = true;  // A sanitizer's.
  options.writerfn = [](const char* line) {
    if (line == nullptr) std::fputs(last_words.c_str(), stderr);  // The report has ended.
  };
  absl::InstallFailureSignalHandler(options);
}

class Shrinker {
 public:
  Shrinker(Check check, Trial trial, Difference difference)
      : check_(check), trial_(std::move(trial)), difference_(std::move(difference)) {}

  std::string Report() && {
    // What the front end refuses is located already, and nearly any cut would be refused too.
    for (bool smaller = !difference_.kind.ends_with("is refused"); smaller;) {
      smaller = Thin(trial_.problems, 1);
      for (Node& problem : trial_.problems) smaller |= Prune(problem);
      smaller |= Prune(trial_.domain);
    }
    std::string report = "--- domain\n" + WriteYaml(trial_.domain);
    if (trial_.problems.size() < 4) {
      for (std::size_t i = 0; i + 1 < trial_.problems.size(); ++i) {
        report += "--- asked before\n" + WriteYaml(trial_.problems[i]);
      }
    }
    return Cat({report, "--- problem\n", difference_.detail, "\n"});
  }

 private:
  bool StillDiffers() {
    Rig rig;
    std::optional<Difference> difference = check_(trial_, rig);
    if (!difference || difference->kind != difference_.kind) return false;
    difference_ = *std::move(difference);
    return true;
  }

  // Removes each run of `width` items that the difference does not need.
  bool Thin(std::vector<Node>& items, int width) {
    const std::size_t size = items.size();
    for (auto at = std::ssize(items) - width; at >= 0; at -= width) {
      const std::vector<Node> removed(items.begin() + at, items.begin() + at + width);
      items.erase(items.begin() + at, items.begin() + at + width);
      if (!StillDiffers()) items.insert(items.begin() + at, removed.begin(), removed.end());
    }
    return items.size() < size;
  }

  bool Prune(Node& node) {
    bool smaller = Thin(node.items, node.shape == Node::Shape::kMap ? 2 : 1);
    for (Node& item : node.items) smaller |= Prune(item);
    return smaller;
  }

  Check check_;
  Trial trial_;
  Difference difference_;
};

}  // namespace

Survey RunSurvey(Check check, std::uint64_t first_seed, std::uint64_t domains) noexcept {
  struct Failure {
    Texts seeds;
    std::string report;
  };
  std::map<std::string, Failure> failures;
  Rig rig;
  NameTheSeedOnACrash();
  for (std::uint64_t seed = first_seed; seed < first_seed + domains; ++seed) {
    last_words = Cat({"stopped on seed ", std::to_string(seed), "\n"});
    const Trial trial = Generate(seed);
    const std::optional<Difference> difference = check(trial, rig);
    if (!difference) continue;
    ++rig.tally.counts["domains that differ"];
    Failure& failure = failures[difference->kind];
    if (failure.seeds.size() == 20) continue;
    failure.seeds.push_back(std::to_string(seed));
    // At once, since a long run may be stopped before its report.
    std::fputs(Cat({"seed ", failure.seeds.back(), ": ", difference->kind, "\n"}).c_str(), stderr);
    if (failure.report.empty()) failure.report = Shrinker(check, trial, *difference).Report();
  }
  Survey survey{std::move(rig.tally)};
  for (const auto& [kind, failure] : failures) {
    survey.failures.push_back(Cat({kind, "; seeds ", Join(failure.seeds), "\n", failure.report}));
  }
  return survey;
}

}  // namespace htn::property
