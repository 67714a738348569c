#include "client/cli/exit_status.h"

#include <algorithm>
#include <iostream>

#include "absl/strings/match.h"

namespace htn::cli {

ExitStatus ExitStatusOf(Outcome outcome) {
  if (outcome == Outcome::kFound) return ExitStatus::kSuccess;
  if (outcome == Outcome::kNoPlan) return ExitStatus::kFailure;
  return outcome == Outcome::kBudgetExhausted ? ExitStatus::kOutOfBudget : ExitStatus::kBadInput;
}

ExitStatus Worst(ExitStatus a, ExitStatus b) {
  return a == ExitStatus::kBadInput || b == ExitStatus::kBadInput ? ExitStatus::kBadInput
                                                                  : std::max(a, b);
}

ExitStatus Fail(const absl::Status& status) {
  const bool located = absl::StrContains(status.message(), ": error: ");
  std::cerr << (located ? "" : "htn: error: ");
  if (absl::IsUnavailable(status)) std::cerr << "the server is unavailable; is htnd running? ";
  if (absl::IsUnauthenticated(status)) std::cerr << "see --token-file and HTN_TOKEN: ";
  if (absl::IsDeadlineExceeded(status)) std::cerr << "the server did not answer in time: ";
  std::cerr << status.message() << '\n';
  return ExitStatus::kBadInput;
}

}  // namespace htn::cli
