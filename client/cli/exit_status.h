// How a command ends.
#pragma once

#include <cstdint>

#include "absl/status/status.h"
#include "htn/planner.h"

namespace htn::cli {

enum class ExitStatus : std::uint8_t {
  kSuccess = 0,
  kFailure = 1,   // No plan, or a failed test.
  kBadInput = 2,  // Also missing facts, an evaluation error, and trouble with the server.
  kOutOfBudget = 3,
};

ExitStatus ExitStatusOf(Outcome outcome);

// From best to worst: success, failure, out of budget, bad input.
ExitStatus Worst(ExitStatus a, ExitStatus b);

// Prints an error on standard error.
ExitStatus Fail(const absl::Status& status);

}  // namespace htn::cli
