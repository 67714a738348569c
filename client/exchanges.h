// Each call of the service as a request and a way to read its reply, apart from how it travels.
// Internal to the library.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "absl/status/statusor.h"
#include "htn/client.h"
#include "htn/v1/batch.pb.h"
#include "htn/v1/domain.pb.h"
#include "htn/v1/plan.pb.h"
#include "htn/v1/stream.pb.h"

namespace htn::client {

template <typename Request, typename Reply, typename T>
struct Exchange {
  absl::Status status;  // Why the request cannot be sent.
  Request request;
  std::function<absl::StatusOr<T>(Reply&)> read;
};

using RegisterExchange = Exchange<v1::RegisterDomainRequest, v1::RegisterDomainReply, Registration>;
using GetExchange = Exchange<v1::GetDomainRequest, v1::GetDomainReply, RemoteDomain>;
using SourcesExchange = Exchange<v1::GetDomainRequest, v1::GetDomainReply, RemoteSources>;
using ListExchange =
    Exchange<v1::ListDomainsRequest, v1::ListDomainsReply, std::vector<DomainInfo>>;
using RollBackExchange = Exchange<v1::RollBackDomainRequest, v1::RollBackDomainReply, DomainInfo>;
using DeleteExchange = Exchange<v1::DeleteDomainRequest, v1::DeleteDomainReply, std::monostate>;
using PlanExchange = Exchange<v1::PlanRequest, v1::PlanReply, PlanReply>;
using BatchExchange = Exchange<v1::PlanBatchRequest, v1::PlanBatchReply, BatchPlans>;

RegisterExchange PrepareRegister(std::span<const SourceFile> files,
                                 const std::string& expected_version);
GetExchange PrepareGet(const std::string& name, const std::string& version);
SourcesExchange PrepareGetSources(const std::string& name, const std::string& version);
ListExchange PrepareList();
RollBackExchange PrepareRollBack(const std::string& name, const std::string& version);
DeleteExchange PrepareDelete(const std::string& name);
PlanExchange PreparePlan(const std::string& domain, const Node& problem,
                         const PlanOptions& options);
BatchExchange PrepareBatch(const Batch& batch, const SearchOptions& options);
v1::StreamOptions PrepareStream(const MatchOptions& options, const SearchOptions& search);

}  // namespace htn::client
