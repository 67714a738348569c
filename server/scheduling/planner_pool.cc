#include "server/scheduling/planner_pool.h"

namespace htn::server {

std::size_t PlannerPool::size() const {
  const std::lock_guard lock(mutex_);
  return planners_.size();
}

Planner PlannerPool::Take() {
  if (const std::lock_guard lock(mutex_); !planners_.empty()) {
    Planner planner = std::move(planners_.back());
    planners_.pop_back();
    return planner;
  }
  return {};
}

void PlannerPool::Return(Planner planner) {
  if (planner.bytes() > max_bytes_) return;
  const std::lock_guard lock(mutex_);
  if (planners_.size() < capacity_) planners_.push_back(std::move(planner));
}

}  // namespace htn::server
