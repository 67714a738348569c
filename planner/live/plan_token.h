// A running plan as bytes that a client holds and sends back, and that outlive the server, the
// domain's version and the numbering of the objects.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "htn/domain.h"
#include "htn/problem.h"
#include "planner/machine/type_ranges.h"
#include "planner/search/running_plan.h"

namespace htn {

// For any number of plans with the same domain and objects, on one thread at a time. Its arguments
// must outlive it, and every object must have its id.
class PlanTokens {
 public:
  // `version` is any text that changes whenever the domain does.
  PlanTokens(const Domain& domain, std::string_view version, const Objects& objects)
      : domain_(domain), version_(version), objects_(objects) {}

  // Appends the plan's token to `out`.
  void Write(const RunningPlan& plan, std::string& out) const;

  // Every word is validated, and a token that no planner wrote gives INVALID_ARGUMENT. One from
  // another version, or that names an object that is gone, gives an outdated plan.
  absl::StatusOr<RunningPlan> Read(std::string_view token);

 private:
  const Domain& domain_;
  std::string_view version_;
  const Objects& objects_;
  std::optional<TypeRanges> ranges_;                // Both are filled when first needed.
  absl::flat_hash_map<std::string, Word> numbers_;  // By id.
};

}  // namespace htn
