// A problem by name, to and from the request of `Plan`.
#pragma once

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "planner/language/document.h"

namespace htn::v1 {
class PlanRequest;
}  // namespace htn::v1

namespace htn::wire {

// Sets the fields from `plan` to `seed` of an empty request. `problem` is a map as `ReadProblem`
// takes it. Scalars travel as strings, so none is rounded. INVALID_ARGUMENT names a key that is
// unknown or has the wrong shape; the server checks the rest.
absl::Status EncodeProblem(const Node& problem, v1::PlanRequest& request);

// The map for `ReadProblem`. INVALID_ARGUMENT names a number that may have been rounded.
absl::StatusOr<Node> DecodeProblem(const v1::PlanRequest& request);

}  // namespace htn::wire
