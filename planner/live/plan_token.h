// A running plan as bytes that a client holds and sends back, and that outlive the server, the
// domain's version and the numbering of the objects.
//
// A token names everything: actions, tasks, methods, variables, enum members and objects. Whatever
// no longer resolves is marked as lost, and a method that has changed as edited. `WritePlan` gives
// the order of its parts.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "htn/planner.h"
#include "planner/live/renumbering.h"
#include "planner/machine/type_ranges.h"
#include "planner/search/running_plan.h"

namespace htn {

// What reading or writing one byte of a token costs, in search steps.
inline constexpr std::int64_t kTokenByteSteps = 1;
inline constexpr Word kTokenFormat = 3;  // Format 2 ends before the parts of token_extras.h.

// For any number of plans with the same program and objects, on one thread at a time. Its arguments
// must outlive it, and every object must have its id.
class PlanTokens {
 public:
  // How a token's objects are found. Numbers serve only if its writer had these very objects.
  enum class Find : std::uint8_t { kById, kByNumber };

  // `version` is the server's name for the program, which tokens of format 1 hold. Without
  // `numbers`, it indexes the ids when it first needs to.
  PlanTokens(const Program& program, std::string_view version, const Objects& objects,
             const ObjectNumbers* numbers = nullptr)
      : program_(program), version_(version), objects_(objects), numbers_(numbers) {}

  // Appends the plan's token to `out`.
  void Write(const RunningPlan& plan, std::string& out) const;

  // Every word is validated, and a token that no planner wrote gives INVALID_ARGUMENT.
  absl::StatusOr<RunningPlan> Read(std::string_view token, Find find = Find::kById);

 private:
  friend class NameReader;

  const Program& program_;
  std::string_view version_;
  const Objects& objects_;
  const ObjectNumbers* numbers_;
  std::optional<TypeRanges> ranges_;  // Both are filled when first needed.
  ObjectNumbers own_numbers_;
};

}  // namespace htn
