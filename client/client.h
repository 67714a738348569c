// A connection to htnd.
//
//   Client client("127.0.0.1:7420");
//   absl::StatusOr<PlanReply> reply =
//       client.Plan("guard", ProblemBuilder("fight").Set("ammo", 3).Build());
//
// A client is cheap to copy and safe to share between threads. It connects on first use, and again
// after a lost connection. How a search ended is an `Outcome` in the reply. A status is for a bad
// request (INVALID_ARGUMENT), an unknown domain (NOT_FOUND), a version that is no longer kept
// (FAILED_PRECONDITION), a refused token (UNAUTHENTICATED, PERMISSION_DENIED), or trouble on the
// way (UNAVAILABLE, DEADLINE_EXCEEDED and others).
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "absl/status/statusor.h"
#include "client/batch.h"
#include "client/batch_plans.h"
#include "client/endpoint.h"
#include "client/pending.h"
#include "client/registry_types.h"
#include "htn/answer.h"
#include "htn/document.h"

namespace grpc {
class Channel;
}  // namespace grpc

namespace htn {
struct MatchOptions;
}  // namespace htn

namespace htn::client {

class TickStream;
struct Connection;

// Zero takes the server's default, and a value above its maximum is lowered to that.
struct SearchOptions {
  std::int64_t max_steps = 0;  // These three are the `Budget` of each agent's search.
  std::int64_t max_depth = 0;
  std::int64_t max_bytes = 0;
  // For all of a call's agents together; it replaces the default `max_steps`. Unlike the client's
  // timeout it still gives a reply, with the best plan so far under an optimising objective.
  Seconds time_limit{0};
  bool no_cache = false;
};

struct PlanOptions {
  std::string version;  // Empty for the current one.
  bool explain = false;
  bool decompose = false;  // Fill `Answer::decomposition`.
  SearchOptions search;
  // Set this, even empty, if the agent will carry its plan out and ask again. A reply with a token
  // replaces the plan.
  std::optional<Running> running;
};

struct PlanReply : Answer {
  std::string version;  // The one that made this answer.
};

class Client {
 public:
  static constexpr Seconds kDefaultTimeout{10};

  explicit Client(const Endpoint& endpoint);
  // Without a token or encryption.
  explicit Client(const std::string& address);
  // For credentials or channel arguments of your own. Lift gRPC's 4 MiB limit on replies with
  // `ChannelArguments::SetMaxReceiveMessageSize`, or large batches will fail.
  explicit Client(const std::shared_ptr<grpc::Channel>& channel);

  // The same connection, with calls that end as DEADLINE_EXCEEDED after `timeout`.
  Client WithTimeout(Seconds timeout) const;
  // The same connection, with calls that carry another bearer token.
  Client WithToken(const std::string& token) const;

  // `files` holds the root file and then its imports; see domain_files.h. ABORTED if
  // `expected_version` is given, and is not the current one; `kNoVersion` expects a new domain.
  absl::StatusOr<Registration> RegisterDomain(std::span<const SourceFile> files,
                                              const std::string& expected_version = "") const;
  // An empty version is the current one.
  absl::StatusOr<RemoteDomain> GetDomain(const std::string& name,
                                         const std::string& version = "") const;
  // As they were registered, even if they no longer compile.
  absl::StatusOr<RemoteSources> GetSources(const std::string& name,
                                           const std::string& version = "") const;
  absl::StatusOr<std::vector<DomainInfo>> ListDomains() const;
  // An empty version is the one that the current version replaced.
  absl::StatusOr<DomainInfo> RollBackDomain(const std::string& name,
                                            const std::string& version = "") const;
  absl::Status DeleteDomain(const std::string& name) const;
  // `problem` comes from a `ProblemBuilder`, or from `ParseDocument`.
  absl::StatusOr<PlanReply> Plan(const std::string& domain, const Node& problem,
                                 const PlanOptions& options = {}) const;
  absl::StatusOr<BatchPlans> PlanBatch(const Batch& batch, const SearchOptions& options = {}) const;

  // See tick_stream.h. The budget comes from `search`, whose time limit is for each tick.
  std::unique_ptr<TickStream> OpenStream(const MatchOptions& options,
                                         const SearchOptions& search = {}) const;

  // The calls above but `GetSources` and the last, returning at once. Their arguments may change or
  // go as soon as they return.
  Pending<Registration> RegisterDomainAsync(std::span<const SourceFile> files,
                                            const std::string& expected_version = "") const;
  Pending<RemoteDomain> GetDomainAsync(const std::string& name,
                                       const std::string& version = "") const;
  Pending<std::vector<DomainInfo>> ListDomainsAsync() const;
  Pending<DomainInfo> RollBackDomainAsync(const std::string& name,
                                          const std::string& version = "") const;
  Pending<std::monostate> DeleteDomainAsync(const std::string& name) const;
  Pending<PlanReply> PlanAsync(const std::string& domain, const Node& problem,
                               const PlanOptions& options = {}) const;
  Pending<BatchPlans> PlanBatchAsync(const Batch& batch, const SearchOptions& options = {}) const;

 private:
  std::shared_ptr<const Connection> connection_;
  Seconds timeout_ = kDefaultTimeout;
};

}  // namespace htn::client
