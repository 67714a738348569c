// A file of problems, made ready to be planned again and again.
#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "client/cli/bench_report.h"
#include "client/cli/commands.h"
#include "htn/planner.h"

namespace htn::cli {

class Workload {
 public:
  virtual ~Workload() = default;

  // Takes the file's next problem.
  virtual void Add(Node node, Problem problem) = 0;
  // Plans every problem once, and counts the answers unless `tally` is null.
  virtual absl::Status Pass(Tally* tally) = 0;
  // The clock to time passes by.
  virtual client::Seconds Now() const = 0;
  virtual const Domain& domain() const = 0;
};

// Timed by this thread's CPU time.
absl::StatusOr<std::unique_ptr<Workload>> MakeLocalWorkload(const Arguments& arguments);
// Timed by the wall clock, with one call in flight.
absl::StatusOr<std::unique_ptr<Workload>> MakeRemoteWorkload(const Arguments& arguments);

}  // namespace htn::cli
