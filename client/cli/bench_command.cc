// htn bench: the time for one plan, as the best of several trials over a file of problems.
#include <algorithm>
#include <cstdint>
#include <iostream>
#include <limits>
#include <utility>

#include "absl/strings/str_format.h"
#include "client/cli/commands.h"
#include "client/cli/json_output.h"
#include "client/cli/problem_files.h"
#include "client/cli/workload.h"
#include "htn/answer.h"

namespace htn::cli {
namespace {

using client::Seconds;

constexpr Seconds kShortestTrial{0.02};  // Far above the clocks' resolution and cost.
constexpr Seconds kAllTrials{1};
constexpr int kFewestTrials = 3;

absl::Status ReadProblems(const Arguments& arguments, Workload& workload) {
  const std::string file = DisplayName(arguments.problems);
  return ForEachProblem(arguments.problems, arguments.objective, [&](absl::StatusOr<Node> node) {
    if (!node.ok()) return node.status();
    absl::StatusOr<Problem> problem = ReadProblem(workload.domain(), *node, file);
    if (!problem.ok()) return problem.status();
    workload.Add(*std::move(node), *std::move(problem));
    return absl::OkStatus();
  });
}

// A trial is whole passes, so every trial plans the same mix. The first pass only warms up.
absl::StatusOr<BenchReport> Measure(Workload& workload) {
  BenchReport report{.ns_per_plan = std::numeric_limits<double>::infinity()};
  if (absl::Status status = workload.Pass(&report.tally); !status.ok()) return status;
  std::int64_t passes = 1;
  for (Seconds total{0}; report.trials < kFewestTrials || total < kAllTrials;) {
    const Seconds start = workload.Now();
    for (std::int64_t pass = 0; pass < passes; ++pass) {
      if (absl::Status status = workload.Pass(nullptr); !status.ok()) return status;
    }
    const Seconds time = workload.Now() - start;
    if (time < kShortestTrial) {
      passes *= 2;
      continue;
    }
    const auto plans = static_cast<double>(passes * report.tally.plans());
    report.ns_per_plan = std::min(report.ns_per_plan, 1e9 * time.count() / plans);
    ++report.trials;
    total += time;
  }
  return report;
}

void PrintText(const BenchReport& report) {
  std::cout << absl::StrFormat("ns_per_plan: %.1f\ntrials: %d\nplans: %d\nmean_steps: %.1f\n",
                               report.ns_per_plan, report.trials, report.tally.plans(),
                               report.tally.mean_steps());
  for (const auto& [outcome, count] : report.tally.outcomes) {
    std::cout << OutcomeName(outcome) << ": " << count << '\n';
  }
}

}  // namespace

ExitStatus RunBench(const Arguments& arguments) {
  const auto workload = arguments.server.address.empty() ? MakeLocalWorkload(arguments)
                                                         : MakeRemoteWorkload(arguments);
  if (!workload.ok()) return Fail(workload.status());
  if (absl::Status status = ReadProblems(arguments, **workload); !status.ok()) {
    return Fail(status);
  }
  const absl::StatusOr<BenchReport> report = Measure(**workload);
  if (!report.ok()) return Fail(report.status());
  if (arguments.format == Format::kJson) {
    std::cout << ToJson(*report) << '\n';
  } else {
    PrintText(*report);
  }

  // Proving that there is no plan is work worth timing. A search that was cut short is not.
  ExitStatus status = ExitStatus::kSuccess;
  for (const auto& [outcome, count] : report->tally.outcomes) {
    if (outcome == Outcome::kFound || outcome == Outcome::kNoPlan) continue;
    std::cerr << "htn: " << count << " of the searches ended as " << OutcomeName(outcome)
              << "; htn plan tells why\n";
    status = Worst(status, ExitStatusOf(outcome));
  }
  return status;
}

}  // namespace htn::cli
