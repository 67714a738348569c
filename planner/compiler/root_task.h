// A script with a choice or a goal cannot be evaluated before the search. It is planned as the one
// method of a further task, in a copy of the domain, so that every kind of search can take it.
#pragma once

#include <memory>

#include "planner/language/problem.h"

namespace htn {

inline bool NeedsRootTask(const Script& script) {
  return !script.choice.with.empty() || !script.choice.when.empty() || !script.goal.empty();
}

// The copy has two more tasks, without parameters. The first, callee number
// `domain.callee_count()`, makes the script's calls and then calls the second, which only tests the
// script's goal. The script must outlive the copy.
std::shared_ptr<const Domain> WithRootTask(const Domain& domain, const Script& script);

}  // namespace htn
