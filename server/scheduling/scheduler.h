// How searches share the machine. A request runs its first slice on the thread where it arrives,
// which is all that most need. What is left takes turns on the executor.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "htn/planner.h"
#include "server/scheduling/executor.h"
#include "server/scheduling/memory_account.h"
#include "server/scheduling/planner_pool.h"

namespace htn::server {

// About a millisecond at most, and many times what it costs to pass a job to another thread.
inline constexpr std::int64_t kSliceSteps = 100'000;
// Less than it costs to receive a request, and more than most single plans need.
inline constexpr std::int64_t kSheddingSliceSteps = 2'000;

inline absl::Status CheckReplySize(std::size_t bytes, std::size_t max_bytes) {
  if (bytes <= max_bytes) return absl::OkStatus();
  return absl::ResourceExhaustedError(absl::StrCat("the reply would pass the limit of ", max_bytes,
                                                   " bytes; send fewer agents at a time"));
}

// Its parts must outlive every job.
struct Scheduler {
  Executor& executor;
  PlannerPool& planners;
  std::int64_t slice_steps = kSliceSteps;

  MemoryAccount& memory() const { return planners.memory(); }

  // A request that outlasts its first slice is likely to be refused while the executor sheds load.
  // The slice is then cut short, so that refusals do not take the time that answers need.
  std::int64_t FirstSliceSteps() const {
    return executor.shedding() ? std::min(slice_steps, kSheddingSliceSteps) : slice_steps;
  }

  void Run(std::unique_ptr<Job> job) const {
    if (!job->Advance()) executor.Submit(std::move(job));
  }
};

// Whoever waits for a job.
class Caller {
 public:
  virtual ~Caller() = default;

  // CANCELLED or DEADLINE_EXCEEDED once the answer is no longer wanted. Safe on any thread.
  virtual absl::Status Interruption() const = 0;
  virtual Clock::time_point deadline() const { return Clock::time_point::max(); }
};

// What a search needs besides its world and agents. A job looks at the caller and the time limit
// between slices.
struct Order {
  std::shared_ptr<const Program> program;
  Options options;                 // The job fills in the objective and the goal.
  const Caller* caller = nullptr;  // Must live until the job has given its result.
  Clock::time_point time_limit = Clock::time_point::max();  // Ends it as budget exhausted.
  std::string version;  // Of the program. Only running plans need it, for their tokens.
  std::chrono::nanoseconds game_time{0};  // For their cooldowns.

  Options OptionsFor(const Problem& problem) const {
    Options filled = options;
    filled.objective = problem.objective;
    filled.goal = problem.goal;
    return filled;
  }

  bool OutOfTime() const { return Clock::now() >= time_limit; }
};

}  // namespace htn::server
