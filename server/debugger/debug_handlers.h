// The calls of debug.proto, for any transport. call.h has the rules that handlers follow.
#pragma once

#include "htn/v1/debug.pb.h"
#include "server/handlers/call.h"
#include "server/handlers/plan_handlers.h"
#include "server/handlers/plan_limits.h"
#include "server/handlers/stream_handlers.h"
#include "server/registry/registry.h"
#include "server/scheduling/scheduler.h"

namespace htn::server {

class DebugHandlers {
 public:
  // What the arguments refer to must outlive this.
  DebugHandlers(const Registry& registry, Scheduler scheduler, PlanHandlers& plans,
                const StreamHandlers& streams, PlanLimits limits)
      : registry_(registry),
        scheduler_(scheduler),
        plans_(plans),
        streams_(streams),
        limits_(limits) {}

  void DescribeDomain(const v1::DescribeDomainRequest& request, v1::DescribeDomainReply& reply,
                      CallPtr call);
  void ReadProblems(const v1::ReadProblemsRequest& request, v1::ReadProblemsReply& reply,
                    CallPtr call);
  void TracePlan(const v1::PlanRequest& request, v1::TracePlanReply& reply, CallPtr call);
  void ListStreams(const v1::ListStreamsRequest& request, v1::ListStreamsReply& reply,
                   CallPtr call);
  void InspectAgent(const v1::InspectAgentRequest& request, v1::InspectAgentReply& reply,
                    CallPtr call);

 private:
  // These run `work` off the calling thread, and finish the call with what it returns.
  template <typename Work>
  void Run(CallPtr call, Work work);
  template <typename Work>
  void RunWithVersion(const std::string& domain, const std::string& version, CallPtr call,
                      Work work);

  void Replay(const std::string& domain, Problem problem, Words steps, v1::TracePlanReply& reply,
              CallPtr call);

  const Registry& registry_;
  const Scheduler scheduler_;
  PlanHandlers& plans_;
  const StreamHandlers& streams_;
  const PlanLimits limits_;
};

}  // namespace htn::server
