#include "htn/client.h"

#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "client/connection.h"
#include "client/exchanges.h"
#include "client/stream_call.h"
#include "client/unary_call.h"
#include "planner/base/text.h"
#include "wire/endpoint.h"

namespace htn::client {
namespace {

// A replica that is draining fails its health check, and so gets no more calls.
constexpr const char* kServiceConfig = R"({"loadBalancingConfig": [{"round_robin": {}}],
                                          "healthCheckConfig": {"serviceName": ""}})";

// gRPC takes a list of addresses only after the name of their family.
std::string TargetOf(const std::string& address) {
  if (address.find(',') == std::string::npos) return address;
  const char* scheme = IsDigit(address.front()) ? "ipv4:" : address.front() == '[' ? "ipv6:" : "";
  return scheme + absl::StrReplaceAll(address, {{", ", ","}});
}

std::shared_ptr<grpc::Channel> OpenChannel(const Endpoint& endpoint) {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(wire::kMaxMessageBytes);
  arguments.SetServiceConfigJSON(kServiceConfig);
  // By default gRPC waits from one second to two minutes before it tries a lost server again, and
  // 30 seconds before it looks a name up again, in which time every replica may have been replaced.
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 500);
  arguments.SetInt(GRPC_ARG_DNS_MIN_TIME_BETWEEN_RESOLUTIONS_MS, 1000);
  // gRPC's own layer for retries slows every call, so it is on only where the SDK's is off.
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, endpoint.retry_for > Seconds(0) ? 0 : 1);
  // Gives up on a host that has vanished, in time for a call to be tried on another.
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 20'000);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 5000);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);

  std::shared_ptr<grpc::ChannelCredentials> credentials = grpc::InsecureChannelCredentials();
  if (const std::optional<Tls>& tls = endpoint.tls) {
    credentials = grpc::SslCredentials({tls->authorities, tls->key, tls->certificate});
    if (!tls->server_name.empty()) arguments.SetSslTargetNameOverride(tls->server_name);
  }
  return grpc::CreateCustomChannel(TargetOf(endpoint.address), credentials, arguments);
}

}  // namespace

// gRPC would end the process over a header with a line break in it.
void Connection::SetToken(const std::string& token) {
  const std::string_view word = Trim(token);
  const bool valid = std::all_of(word.begin(), word.end(), absl::ascii_isgraph);
  authorization = valid && !word.empty() ? Cat("Bearer ", word) : "";
  status = valid ? absl::OkStatus()
                 : absl::InvalidArgumentError("the token is not one word of ASCII characters");
}

Client::Client(const Endpoint& endpoint) {
  Connection connection{.channel = OpenChannel(endpoint), .retry_for = endpoint.retry_for};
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
