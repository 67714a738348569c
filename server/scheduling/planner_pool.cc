#include "server/scheduling/planner_pool.h"

#include <algorithm>

namespace htn::server {
namespace {

constexpr std::int64_t kMaxIdleBytes = 16 << 20;  // In one planner.
constexpr std::int64_t kIdleShare = 8;            // All idle planners hold at most 1 / this.
// A planner keeps its last program alive. So the coldest is lent now and then, to let go of its.
constexpr std::uint64_t kLoansPerTurn = 64;

}  // namespace

// A stack that doubles in the next slice is, for a moment, held in both its homes.
absl::Status PlannerPool::Lease::Charge(std::int64_t more) {
  return lent_.charge.Resize(2 * lent_.planner.bytes() + more);
}

PlannerPool::PlannerPool(std::size_t capacity, MemoryAccount& memory)
    : capacity_(capacity),
      max_bytes_(std::min(kMaxIdleBytes,
                          memory.capacity() / kIdleShare / static_cast<std::int64_t>(capacity))),
      memory_(memory) {}

std::size_t PlannerPool::size() const {
  const std::lock_guard lock(mutex_);
  return planners_.size();
}

PlannerPool::Charged PlannerPool::Take() {
  if (const std::lock_guard lock(mutex_); !planners_.empty()) {
    if (++loans_ % kLoansPerTurn == 0)
      std::rotate(planners_.begin(), planners_.begin() + 1, planners_.end());
    Charged taken = std::move(planners_.back());
    planners_.pop_back();
    return taken;
  }
  return {MemoryCharge(memory_, MemoryUse::kSearches)};
}

void PlannerPool::Return(Charged returned) {
  const std::int64_t bytes = returned.planner.bytes();
  if (bytes > max_bytes_) return;
  returned.charge.Force(bytes);
  const std::lock_guard lock(mutex_);
  if (planners_.size() < capacity_) planners_.push_back(std::move(returned));
}

}  // namespace htn::server
