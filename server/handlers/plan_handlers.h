// `Plan` and `PlanBatch`, for any transport. call.h has the rules that handlers follow.
#pragma once

#include "htn/v1/batch.pb.h"
#include "htn/v1/plan.pb.h"
#include "planner/cache/plan_cache.h"
#include "server/handlers/call.h"
#include "server/handlers/plan_limits.h"
#include "server/metrics/metrics.h"
#include "server/registry/registry.h"
#include "server/scheduling/scheduler.h"

namespace htn::server {

// Sets the order's budget, and its time limit counting from `arrival`.
absl::Status ReadBudget(const v1::Budget& asked, const Budget& most, Clock::time_point arrival,
                        Order& order);

class PlanHandlers {
 public:
  // What the arguments refer to must outlive this. A null `cache` plans without one.
  PlanHandlers(const Registry& registry, Scheduler scheduler, PlanCache* cache, Metrics& metrics,
               PlanLimits limits)
      : registry_(registry),
        scheduler_(scheduler),
        cache_(cache),
        metrics_(metrics),
        limits_(limits) {}

  void Plan(const v1::PlanRequest& request, v1::PlanReply& reply, CallPtr call);
  void PlanBatch(const v1::PlanBatchRequest& request, v1::PlanBatchReply& reply, CallPtr call);

 private:
  // Reads the fields that the two requests share, and names the version in the reply.
  template <typename Request, typename Reply>
  absl::StatusOr<Order> Admit(const Request& request, Reply& reply, const Call& call) const;

  const Registry& registry_;
  const Scheduler scheduler_;
  PlanCache* const cache_;
  Metrics& metrics_;
  const PlanLimits limits_;
};

}  // namespace htn::server
