#include "client/cli/method_coverage.h"

#include <cstddef>
#include <optional>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "planner/language/names.h"
#include "planner/language/spelling.h"

namespace htn::cli {
namespace {

// `call` is as in `go(mine)`, and `attempt` as in `from_cover with c = wall`.
const Method* FindMethod(const Domain& domain, const std::string& call,
                         const std::string& attempt) {
  const std::optional<int> callee = FindCallee(domain, call.substr(0, call.find('(')));
  if (!callee || domain.is_action(*callee)) return nullptr;
  for (const Method& method : domain.task(*callee).methods) {
    if (method.choice.with.empty() ? attempt == method.name
                                   : absl::StartsWith(attempt, method.name + " with ")) {
      return &method;
    }
  }
  return nullptr;
}

}  // namespace

void MethodCoverage::Add(const Explanation& explanation) {
  std::vector<const Attempt*> ancestors;
  for (const Attempt& attempt : explanation.attempts) {
    while (!ancestors.empty() && ancestors.back()->depth >= attempt.depth) ancestors.pop_back();
    if (attempt.subject == Attempt::Subject::kMethod &&
        attempt.verdict == Attempt::Verdict::kChosen && !ancestors.empty()) {
      chosen_.insert(FindMethod(domain_, ancestors.back()->text, attempt.text));
    }
    ancestors.push_back(&attempt);
  }
}

std::string MethodCoverage::Report() const {
  std::size_t total = 0;
  std::size_t chosen = 0;
  std::string others;
  for (const Task& task : domain_.tasks) {
    for (const Method& method : task.methods) {
      ++total;
      if (chosen_.contains(&method)) {
        ++chosen;
      } else {
        absl::StrAppend(&others, "  ", SpellLocation(domain_, method.location), ": ", task.name,
                        ": ", method.name, "\n");
      }
    }
  }
  return absl::StrCat(domain_.name, ": the cases chose ", chosen, " of ", total, " methods",
                      others.empty() ? "\n" : "; no case chose:\n", others);
}

}  // namespace htn::cli
