#include "client/exchanges.h"

#include <google/protobuf/util/message_differencer.h>

#include <utility>

#include "absl/strings/str_cat.h"
#include "htn/load.h"
#include "wire/answer_codec.h"
#include "wire/batch_codec.h"
#include "wire/domain_codec.h"
#include "wire/problem_codec.h"
#include "wire/stream_codec.h"

namespace htn::client {
namespace {

DomainInfo ReadInfo(const v1::DomainInfo& message) {
  DomainInfo info{.name = message.name(), .version = message.version()};
  for (const v1::VersionInfo& kept : message.history()) {
    info.history.push_back({kept.version(),
                            std::chrono::system_clock::from_time_t(kept.registered_at().seconds()),
                            kept.rolled_back(), kept.error()});
  }
  return info;
}

// Batches are written in this side's numbering, which must therefore be the server's.
bool HasLayout(const Domain& domain, v1::Layout& layout) {
  v1::Layout own;
  wire::EncodeLayout(domain, own);
  layout.DiscardUnknownFields();
  return google::protobuf::util::MessageDifferencer::Equals(own, layout);
}

absl::StatusOr<RemoteDomain> ReadDomain(v1::GetDomainReply& reply) {
  for (const v1::VersionInfo& kept : reply.domain().history()) {
    if (kept.version() == reply.version() && !kept.error().empty())
      return absl::FailedPreconditionError(kept.error());
  }
  LoadedDomain loaded = LoadDomain(wire::DecodeSources(reply.files()));
  if (loaded.domain == nullptr || !HasLayout(*loaded.domain, *reply.mutable_layout())) {
    return absl::FailedPreconditionError(
        absl::StrCat("this client cannot read the domain '", reply.domain().name(),
                     "' as the server does; use a client of the server's release"));
  }
  return RemoteDomain{ReadInfo(reply.domain()), reply.version(), std::move(loaded.domain)};
}

void WriteBudget(const SearchOptions& options, v1::Budget& budget) {
  budget.set_steps(options.max_steps);
  budget.set_depth(options.max_depth);
  budget.set_memory_bytes(options.max_bytes);
  budget.set_time_limit_seconds(options.time_limit.count());
}

template <typename Request>
void WriteSearchOptions(const SearchOptions& options, Request& request) {
  WriteBudget(options, *request.mutable_budget());
  request.set_no_cache(options.no_cache);
}

}  // namespace

RegisterExchange PrepareRegister(std::span<const SourceFile> files,
                                 const std::string& expected_version) {
  RegisterExchange exchange;
  wire::EncodeSources(files, *exchange.request.mutable_files());
  exchange.request.set_expected_version(expected_version);
  exchange.read = [](const v1::RegisterDomainReply& reply) {
    return Registration{ReadInfo(reply.domain()), wire::DecodeDiagnostics(reply.diagnostics()),
                        reply.unchanged()};
  };
  return exchange;
}

GetExchange PrepareGet(const std::string& name, const std::string& version) {
  GetExchange exchange;
  exchange.request.set_name(name);
  exchange.request.set_version(version);
  exchange.request.set_include_sources(true);
  exchange.read = ReadDomain;
  return exchange;
}

SourcesExchange PrepareGetSources(const std::string& name, const std::string& version) {
  return {.request = PrepareGet(name, version).request,
          .read = [](const v1::GetDomainReply& reply) {
            return RemoteSources{ReadInfo(reply.domain()), reply.version(),
                                 wire::DecodeSources(reply.files())};
          }};
}

ListExchange PrepareList() {
  ListExchange exchange;
  exchange.read = [](const v1::ListDomainsReply& reply) {
    std::vector<DomainInfo> domains;
    for (const v1::DomainInfo& domain : reply.domains()) domains.push_back(ReadInfo(domain));
    return domains;
  };
  return exchange;
}

RollBackExchange PrepareRollBack(const std::string& name, const std::string& version) {
  RollBackExchange exchange;
  exchange.request.set_name(name);
  exchange.request.set_version(version);
  exchange.read = [](const v1::RollBackDomainReply& reply) { return ReadInfo(reply.domain()); };
  return exchange;
}

DeleteExchange PrepareDelete(const std::string& name) {
  DeleteExchange exchange;
  exchange.request.set_name(name);
  exchange.read = [](const v1::DeleteDomainReply&) { return std::monostate(); };
  return exchange;
}

PlanExchange PreparePlan(const std::string& domain, const Node& problem,
                         const PlanOptions& options) {
  PlanExchange exchange;
  exchange.status = wire::EncodeProblem(problem, exchange.request);
  exchange.request.set_domain(domain);
  exchange.request.set_version(options.version);
  exchange.request.set_explain(options.explain);
  exchange.request.set_decompose(options.decompose);
  exchange.request.set_time_nanoseconds(options.time.count());
  if (options.plans != 1) exchange.request.set_plans(options.plans);
  if (options.running) wire::EncodeRunning(*options.running, *exchange.request.mutable_running());
  WriteSearchOptions(options.search, exchange.request);
  exchange.read = [](const v1::PlanReply& reply) -> absl::StatusOr<PlanReply> {
    absl::StatusOr<Answer> answer = wire::DecodeAnswer(reply);
    if (!answer.ok()) return answer.status();
    return PlanReply{*std::move(answer), reply.version()};
  };
  return exchange;
}

BatchExchange PrepareBatch(const Batch& batch, const SearchOptions& options) {
  BatchExchange exchange;
  exchange.status = batch.status();
  if (!exchange.status.ok()) return exchange;
  wire::EncodeBatch(batch.data(), exchange.request);
  // A batch's fields are typed, so a subnormal in it is a real float.
  exchange.request.set_allow_subnormals(true);
  exchange.request.set_domain(batch.context()->domain->name);
  exchange.request.set_version(batch.context()->version);
  WriteSearchOptions(options, exchange.request);
  exchange.read = [context = batch.context(), size = batch.size()](
                      const v1::PlanBatchReply& reply) -> absl::StatusOr<BatchPlans> {
    wire::BatchResults results;
    if (absl::Status status = wire::DecodeResults(reply, size, results); !status.ok()) {
      return status;
    }
    return BatchPlans(context, std::move(results), reply.current_version());
  };
  return exchange;
}

v1::StreamOptions PrepareStream(const MatchOptions& options, const SearchOptions& search) {
  v1::StreamOptions message;
  wire::EncodeStreamOptions(options, message);
  v1::Budget& budget = *message.mutable_budget();
  WriteBudget(search, budget);
  // The server has the same defaults, and a time limit lifts the one for steps.
  if (budget.steps() == 0 && options.budget.steps != Budget().steps) {
    budget.set_steps(options.budget.steps);
  }
  if (budget.depth() == 0) budget.set_depth(options.budget.depth);
  if (budget.memory_bytes() == 0) budget.set_memory_bytes(options.budget.bytes);
  return message;
}

}  // namespace htn::client
