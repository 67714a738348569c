// An HDDL problem's initial network, with its parameters and its goal, for the machine to plan.
#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "htn/problem.h"

namespace htn {

// Whether the script is more than a way to list calls.
inline bool IsNetwork(const Script& script) {
  return !script.choice.with.empty() || !script.choice.when.empty() || !script.goal.empty() ||
         !script.partial_order.empty();
}

// A copy of the domain with more tasks, of which the last stands for the network. The script must
// outlive it.
absl::StatusOr<std::shared_ptr<const Domain>> WithNetwork(const Domain& domain,
                                                          const Script& script);

}  // namespace htn
