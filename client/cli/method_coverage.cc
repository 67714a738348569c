#include "client/cli/method_coverage.h"

#include <cstddef>

#include "absl/strings/str_cat.h"
#include "planner/model/spelling.h"

namespace htn::cli {

void MethodCoverage::Add(const Explanation& explanation) {
  chosen_.insert(explanation.chosen_methods.begin(), explanation.chosen_methods.end());
}

std::string MethodCoverage::Report(bool has_stories) const {
  std::size_t total = 0;
  std::size_t chosen = 0;
  std::string others;
  for (const Task& task : domain_.tasks) {
    for (const Method& method : task.methods) {
      ++total;
      const std::string name = absl::StrCat(task.name, ".", method.name);
      if (chosen_.contains(name)) {
        ++chosen;
      } else {
        absl::StrAppend(&others, "  ", SpellLocation(domain_, method.location), ": ", name, "\n");
      }
    }
  }
  if (has_stories && !others.empty()) {
    return absl::StrCat(domain_.name, ": the cases with 'expect' chose ", chosen, " of ", total,
                        " methods; stories are not counted, and may have chosen the rest:\n",
                        others);
  }
  return absl::StrCat(domain_.name, ": the cases chose ", chosen, " of ", total, " methods",
                      others.empty() ? "\n" : "; no case chose:\n", others);
}

}  // namespace htn::cli
