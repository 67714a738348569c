// htn verify: whether a plan in the competition's format solves an HDDL problem.
#include <iostream>

#include "client/cli/commands.h"
#include "client/cli/problem_files.h"
#include "client/domain_files.h"
#include "planner/verify/verifier.h"

namespace htn::cli {
namespace {

constexpr std::size_t kMaxPlanBytes = 1 << 30;

absl::StatusOr<std::optional<hddl::Flaw>> Verify(const Arguments& arguments) {
  auto domain = client::DomainOrErrors(client::LoadDomainFile(arguments.domain));
  if (!domain.ok()) return domain.status();
  const absl::StatusOr<Node> node = ReadDocument(arguments.problems);
  if (!node.ok()) return node.status();
  absl::StatusOr<Problem> problem = ReadProblem(**domain, *node, arguments.problems);
  if (!problem.ok()) {
    domain = FitDomain(*domain, *node);
    problem = ReadProblem(**domain, *node, arguments.problems);
  }
  if (!problem.ok()) return problem.status();
  const absl::StatusOr<std::string> plan =
      ReadText(arguments.plan == "-" ? "/dev/stdin" : arguments.plan, kMaxPlanBytes);
  if (!plan.ok()) return plan.status();
  return VerifyPlan(**domain, *problem, *plan);
}

}  // namespace

ExitStatus RunVerify(const Arguments& arguments) {
  const absl::StatusOr<std::optional<hddl::Flaw>> verdict = Verify(arguments);
  if (!verdict.ok()) return Fail(verdict.status());
  if (const std::optional<hddl::Flaw>& flaw = *verdict) {
    std::cout << DisplayName(arguments.plan) << ':' << flaw->line << ": invalid: " << flaw->message
              << '\n';
    return ExitStatus::kFailure;
  }
  std::cout << "valid\n";
  return ExitStatus::kSuccess;
}

}  // namespace htn::cli
