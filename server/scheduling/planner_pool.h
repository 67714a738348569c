// Planners that wait to be used again, so that a request allocates no search memory. Safe to share
// between threads. Every planner's memory is charged to the account, on loan or not.
#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "htn/planner.h"
#include "server/scheduling/memory_account.h"

namespace htn::server {

class PlannerPool {
 private:
  struct Charged {
    MemoryCharge charge;
    Planner planner;
  };

 public:
  // A planner on loan. The pool must outlive it.
  class Lease {
   public:
    explicit Lease(PlannerPool& pool) : pool_(pool), lent_(pool.Take()) {}
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease() { pool_.Return(std::move(lent_)); }

    Planner& operator*() { return lent_.planner; }
    Planner* operator->() { return &lent_.planner; }

    // Charges for what the planner holds now, and for `more` bytes that the borrower holds or is
    // about to. Call it before each slice but the first, and give the search up if it fails.
    absl::Status Charge(std::int64_t more = 0);

   private:
    PlannerPool& pool_;
    Charged lent_;
  };

  // Keeps at most `capacity` planners, and drops one that has grown past `max_bytes`.
  explicit PlannerPool(std::size_t capacity, std::int64_t max_bytes = 16 << 20)
      : capacity_(capacity), max_bytes_(max_bytes), memory_(MemoryAccount::Unlimited()) {}
  // Keeps only planners so small that together they hold little of `memory`, which must outlive it.
  PlannerPool(std::size_t capacity, MemoryAccount& memory);

  std::size_t size() const;
  MemoryAccount& memory() const { return memory_; }

 private:
  Charged Take();
  void Return(Charged returned);

  const std::size_t capacity_;
  const std::int64_t max_bytes_;
  MemoryAccount& memory_;
  mutable std::mutex mutex_;
  std::vector<Charged> planners_;  // Guarded by `mutex_`. The last is the warmest.
  std::uint64_t loans_ = 0;        // Guarded by `mutex_`.
};

}  // namespace htn::server
