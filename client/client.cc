#include "htn/client.h"

#include <grpcpp/create_channel.h>

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "client/channel.h"
#include "client/connection.h"
#include "client/exchanges.h"
#include "client/stream_call.h"
#include "client/unary_call.h"
#include "planner/base/text.h"

namespace htn::client {

// gRPC would end the process over a header with a line break in it.
void Connection::SetToken(const std::string& token) {
  const std::string_view word = Trim(token);
  const bool valid = std::all_of(word.begin(), word.end(), absl::ascii_isgraph);
  authorization = valid && !word.empty() ? Cat("Bearer ", word) : "";
  status = address_status;
  if (!valid) status = absl::InvalidArgumentError("the token is not one word of ASCII characters");
}

Client::Client(const Endpoint& endpoint) {
  const absl::StatusOr<std::shared_ptr<grpc::Channel>> channel = OpenChannel(endpoint);
  // Without credentials, a channel leads nowhere.
  Connection connection{.channel = channel.ok() ? *channel : grpc::CreateChannel("", nullptr),
                        .retry_for = endpoint.retry_for,
                        .address_status = channel.status()};
  connection.SetToken(endpoint.token);
  connection_ = std::make_shared<Connection>(std::move(connection));
}

Client::Client(const std::string& address) : Client(Endpoint{.address = address}) {}

Client::Client(const std::shared_ptr<grpc::Channel>& channel)
    : connection_(std::make_shared<Connection>(Connection{.channel = channel})) {}

Client Client::WithTimeout(Seconds timeout) const {
  Client copy = *this;
  copy.timeout_ = timeout;
  return copy;
}

Client Client::WithToken(const std::string& token) const {
  auto connection = std::make_shared<Connection>(*connection_);
  connection->SetToken(token);
  Client copy = *this;
  copy.connection_ = std::move(connection);
  return copy;
}

absl::StatusOr<Registration> Client::RegisterDomain(std::span<const SourceFile> files,
                                                    const std::string& expected_version) const {
  return Run(*connection_, &Stub::RegisterDomain, PrepareRegister(files, expected_version),
             timeout_);
}

absl::StatusOr<RemoteDomain> Client::GetDomain(const std::string& name,
                                               const std::string& version) const {
  return Run(*connection_, &Stub::GetDomain, PrepareGet(name, version), timeout_);
}

absl::StatusOr<RemoteSources> Client::GetSources(const std::string& name,
                                                 const std::string& version) const {
  return Run(*connection_, &Stub::GetDomain, PrepareGetSources(name, version), timeout_);
}

absl::StatusOr<std::vector<DomainInfo>> Client::ListDomains() const {
  return Run(*connection_, &Stub::ListDomains, PrepareList(), timeout_);
}

absl::StatusOr<DomainInfo> Client::RollBackDomain(const std::string& name,
                                                  const std::string& version) const {
  return Run(*connection_, &Stub::RollBackDomain, PrepareRollBack(name, version), timeout_);
}

absl::Status Client::DeleteDomain(const std::string& name) const {
  return Run(*connection_, &Stub::DeleteDomain, PrepareDelete(name), timeout_).status();
}

absl::StatusOr<PlanReply> Client::Plan(const std::string& domain, const Node& problem,
                                       const PlanOptions& options) const {
  return Run(*connection_, &Stub::Plan, PreparePlan(domain, problem, options), timeout_);
}

absl::StatusOr<BatchPlans> Client::PlanBatch(const Batch& batch,
                                             const SearchOptions& options) const {
  return Run(*connection_, &Stub::PlanBatch, PrepareBatch(batch, options), timeout_);
}

std::unique_ptr<TickStream> Client::OpenStream(const MatchOptions& options,
                                               const SearchOptions& search) const {
  return std::make_unique<StreamCall>(*connection_, PrepareStream(options, search), timeout_);
}

Pending<Registration> Client::RegisterDomainAsync(std::span<const SourceFile> files,
                                                  const std::string& expected_version) const {
  return Start(connection_, &AsyncStub::RegisterDomain, PrepareRegister(files, expected_version),
               timeout_);
}

Pending<RemoteDomain> Client::GetDomainAsync(const std::string& name,
                                             const std::string& version) const {
  return Start(connection_, &AsyncStub::GetDomain, PrepareGet(name, version), timeout_);
}

Pending<std::vector<DomainInfo>> Client::ListDomainsAsync() const {
  return Start(connection_, &AsyncStub::ListDomains, PrepareList(), timeout_);
}

Pending<DomainInfo> Client::RollBackDomainAsync(const std::string& name,
                                                const std::string& version) const {
  return Start(connection_, &AsyncStub::RollBackDomain, PrepareRollBack(name, version), timeout_);
}

Pending<std::monostate> Client::DeleteDomainAsync(const std::string& name) const {
  return Start(connection_, &AsyncStub::DeleteDomain, PrepareDelete(name), timeout_);
}

Pending<PlanReply> Client::PlanAsync(const std::string& domain, const Node& problem,
                                     const PlanOptions& options) const {
  return Start(connection_, &AsyncStub::Plan, PreparePlan(domain, problem, options), timeout_);
}

Pending<BatchPlans> Client::PlanBatchAsync(const Batch& batch, const SearchOptions& options) const {
  return Start(connection_, &AsyncStub::PlanBatch, PrepareBatch(batch, options), timeout_);
}

}  // namespace htn::client
