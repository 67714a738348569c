// `Plan` and `PlanBatch`, for any transport. call.h has the rules that handlers follow.
#pragma once

#include "absl/functional/any_invocable.h"
#include "htn/planner.h"
#include "htn/v1/batch.pb.h"
#include "htn/v1/plan.pb.h"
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
  // The first two arguments are valid only during the call.
  using Sequel = absl::AnyInvocable<void(const Problem&, const Result&, CallPtr)>;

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
  // As `Plan`, but a reply that is written goes to `sequel`, which then finishes the call.
  void PlanThen(const v1::PlanRequest& request, v1::PlanReply& reply, CallPtr call, Sequel sequel);

 private:
  struct Admitted;

  // Finds the version and names it in the reply, reads the fields that the two requests share, and
  // charges for decoding the rest. Then it calls `start(Admitted)` on a thread that can afford
  // that.
  template <typename Request, typename Reply, typename Start>
  void Admit(const Request& request, Reply& reply, CallPtr call, Start start) const;
  template <typename Request, typename Reply>
  absl::Status Prepare(const Request& request, const Registry::Found& found, Reply& reply,
                       Admitted& admitted) const;

  void StartPlan(const v1::PlanRequest& request, v1::PlanReply& reply, Admitted admitted,
                 Sequel sequel);
  void StartBatch(const v1::PlanBatchRequest& request, v1::PlanBatchReply& reply,
                  Admitted admitted);

  const Registry& registry_;
  const Scheduler scheduler_;
  PlanCache* const cache_;
  Metrics& metrics_;
  const PlanLimits limits_;
};

}  // namespace htn::server
