// Planners that wait to be used again, so that a request allocates no search memory. Safe to share
// between threads.
#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <utility>
#include <vector>

#include "planner/search/planner.h"

namespace htn::server {

class PlannerPool {
 public:
  // A planner on loan. The pool must outlive it.
  class Lease {
   public:
    explicit Lease(PlannerPool& pool) : pool_(pool), planner_(pool.Take()) {}
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease() { pool_.Return(std::move(planner_)); }

    Planner& operator*() { return planner_; }
    Planner* operator->() { return &planner_; }

   private:
    PlannerPool& pool_;
    Planner planner_;
  };

  // Keeps at most `capacity` planners, and drops one that has grown past `max_bytes`.
  explicit PlannerPool(std::size_t capacity, std::int64_t max_bytes = 16 << 20)
      : capacity_(capacity), max_bytes_(max_bytes) {}

  std::size_t size() const;

 private:
  Planner Take();
  void Return(Planner planner);

  const std::size_t capacity_;
  const std::int64_t max_bytes_;
  mutable std::mutex mutex_;
  std::vector<Planner> planners_;  // Guarded by `mutex_`. The last is the warmest.
};

}  // namespace htn::server
