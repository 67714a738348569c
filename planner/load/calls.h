// Reads the text of a `plan`, such as "go(mine), dig", into calls. htn/domain.h describes their
// words. A mistake in the text gives INVALID_ARGUMENT.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "htn/document.h"
#include "htn/domain.h"
#include "htn/problem.h"
#include "planner/check/data.h"

namespace htn {

// Calls with literal arguments. Blank text gives none, and a loop or any other argument is a
// mistake. `find` is asked only about ids in the text, so other objects cost no time.
absl::StatusOr<std::vector<Word>> ReadCalls(const Domain& domain, std::string_view text,
                                            ObjectFinder find);

// The tasks to plan: calls if all their arguments are literals, and otherwise a script.
struct Tasks {
  std::vector<Word> calls;
  std::shared_ptr<const Script> script;
};

// At least one task. `objects` has a count for each type, and an id for each object or for none.
absl::StatusOr<Tasks> ReadTasks(const Domain& domain, std::string_view text,
                                const Objects& objects);

// The same from a problem's `plan`, which is null if it has none. Mistakes go to `reporter`.
Tasks ReadTasks(const Domain& domain, const Node* plan, const Node& problem, const DataReader& data,
                Reporter& reporter);

}  // namespace htn
