// A problem by name, to and from the request of `Plan`.
#pragma once

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "htn/arrays.h"
#include "htn/document.h"

namespace htn::v1 {
class PlanRequest;
class RunningState;
}  // namespace htn::v1

namespace htn::wire {

// Sets the fields from `plan` to `seed`, and `hddl`, of an empty request. `problem` is a map as
// `ReadProblem` takes it. Scalars travel as strings, so none is rounded. INVALID_ARGUMENT names a
// key that is unknown or has the wrong shape; the server checks the rest.
absl::Status EncodeProblem(const Node& problem, v1::PlanRequest& request);

// The map for `ReadProblem`. INVALID_ARGUMENT names a number that may have been rounded. `sections`
// is null, or a map of those fields of type `Struct` that came as JSON and so are not in `request`.
absl::StatusOr<Node> DecodeProblem(const v1::PlanRequest& request, Node sections = {});

// For `PlanRequest.running`. The token and the progress are checked where the token is read.
void EncodeRunning(const Running& running, v1::RunningState& message);
Running DecodeRunning(const v1::RunningState& message);

}  // namespace htn::wire
