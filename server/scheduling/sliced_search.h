// What every job with a planner does between its slices: it keeps a slow start off the thread where
// the request arrived, loads the world, looks whether the caller still waits, and charges memory.
//
//   const absl::StatusOr<std::int64_t> steps = search.BeginSlice();
//   if (!steps.ok()) ...abandon the job...
//   if (*steps > 0 && search.planner().Advance(*steps)) ...give the result...
//   if (absl::Status status = search.Pause(); !status.ok()) ...abandon the job...
#pragma once

#include <cstdint>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "htn/problem.h"
#include "server/scheduling/planner_pool.h"
#include "server/scheduling/scheduler.h"

namespace htn::server {

// Results are charged this many times over: they are copied as they grow, and into the reply.
inline constexpr std::int64_t kResultCopies = 3;

class SlicedSearch {
 public:
  // `order` and `problem` must outlive this. The job will fill `own_bytes` of its own as it
  // starts.
  SlicedSearch(const Scheduler& scheduler, const Order& order, const Problem& problem,
               std::int64_t own_bytes = 0);

  // The steps that this slice may take. 0 asks for the executor first, and loads nothing.
  absl::StatusOr<std::int64_t> BeginSlice();
  // Call it after a slice that leaves work to do, with what the job holds besides its planner.
  absl::Status Pause(std::int64_t held_bytes = 0);

  Planner& planner() { return *planner_; }
  const Options& options() const { return options_; }
  bool in_first_slice() const { return slices_ == 1; }
  bool out_of_time() const { return slices_ > 1 && order_.OutOfTime(); }
  // What another search with the same world would fill as it starts.
  std::int64_t start_bytes() const { return kept_bytes_ + world_bytes_; }
  // What starting any one agent costs beyond its own words, in search steps.
  std::int64_t start_steps() const { return start_steps_; }

 private:
  const Scheduler scheduler_;
  const Order& order_;
  const Problem& problem_;
  const Options options_;
  PlannerPool::Lease planner_;
  std::int64_t start_steps_ = 0;
  std::int64_t kept_bytes_ = 0;  // Held from the start, and not by the planner's own count.
  std::int64_t world_bytes_ = 0;
  std::int64_t slices_ = 0;
  bool queued_ = false;
};

}  // namespace htn::server
