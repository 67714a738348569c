// Every call of the service and the right that it needs, on gRPC and HTTP alike.
#pragma once

#include <array>
#include <cstdint>

namespace htn::server {

// Whoever may manage domains decides every plan, so that right includes the other.
enum class Right : std::uint8_t { kPlan, kManage };

enum class Rpc : std::uint8_t {
  kRegisterDomain,
  kCheckDomain,
  kGetDomain,
  kListDomains,
  kRollBackDomain,
  kDeleteDomain,
  kPlan,
  kPlanBatch,
  kPlanStream,
  kDescribeDomain,
  kReadProblems,
  kTracePlan,
  kListStreams,
  kInspectAgent,
};

struct CallInfo {
  Rpc rpc;
  const char* name;  // As in service.proto.
  Right right;
};

// A game reads a domain's layout and sources in order to plan with it.
inline constexpr std::array kCalls = {
    CallInfo{Rpc::kRegisterDomain, "RegisterDomain", Right::kManage},
    CallInfo{Rpc::kCheckDomain, "CheckDomain", Right::kManage},
    CallInfo{Rpc::kGetDomain, "GetDomain", Right::kPlan},
    CallInfo{Rpc::kListDomains, "ListDomains", Right::kPlan},
    CallInfo{Rpc::kRollBackDomain, "RollBackDomain", Right::kManage},
    CallInfo{Rpc::kDeleteDomain, "DeleteDomain", Right::kManage},
    CallInfo{Rpc::kPlan, "Plan", Right::kPlan},
    CallInfo{Rpc::kPlanBatch, "PlanBatch", Right::kPlan},
    CallInfo{Rpc::kPlanStream, "PlanStream", Right::kPlan},
    CallInfo{Rpc::kDescribeDomain, "DescribeDomain", Right::kPlan},
    CallInfo{Rpc::kReadProblems, "ReadProblems", Right::kPlan},
    CallInfo{Rpc::kTracePlan, "TracePlan", Right::kPlan},
    CallInfo{Rpc::kListStreams, "ListStreams", Right::kManage},
    CallInfo{Rpc::kInspectAgent, "InspectAgent", Right::kManage},
};

constexpr const CallInfo& InfoOf(Rpc rpc) { return kCalls[static_cast<int>(rpc)]; }

static_assert(
    [] {
      for (const CallInfo& call : kCalls) {
        if (&InfoOf(call.rpc) != &call) return false;
      }
      return true;
    }(),
    "kCalls is in the order of Rpc");

}  // namespace htn::server
