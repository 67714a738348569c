// A connection to htnd: plans by name, batches, the registry of domains, and a `Runner` that plans
// on the server.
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

#include <chrono>
#include <cstdint>
#include <future>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "absl/status/statusor.h"
#include "htn/answer.h"
#include "htn/batch.h"
#include "htn/document.h"
#include "htn/domain.h"
#include "htn/fields.h"
#include "htn/problem_builder.h"
#include "htn/runner.h"

namespace grpc {
class Channel;
}  // namespace grpc

namespace htn {
struct MatchOptions;  // In htn/stream.h.
}  // namespace htn

namespace htn::client {

class TickStream;  // In htn/stream.h.
struct Connection;

// The texts are PEM, not the names of files.
struct Tls {
  std::string authorities;  // That may have signed the server's certificate. Empty: the system's.
  std::string certificate;  // This client's and its key, for a server that asks for one.
  std::string key;
  std::string server_name;  // Expected in the server's certificate. Empty: the address's host.
};

// Where a server is, and how to be let in.
struct Endpoint {
  // "host:port", "unix:PATH" or any other gRPC target. Calls take turns over all the addresses of
  // a host name, or over a list such as "10.0.0.1:7420,10.0.0.2:7420".
  std::string address;
  std::string token;       // Empty sends none.
  std::optional<Tls> tls;  // Without it, calls and the token travel unencrypted.
  // For how long after its first UNAVAILABLE a call is tried again, within its timeout. Zero
  // never does. A rollback or a deletion is never repeated.
  Seconds retry_for{1};
};

// A call in flight. Destroying it cancels the call, and waits the moment that gRPC takes to let go.
class Call {
 public:
  virtual ~Call() = default;
  virtual void Cancel() = 0;
};

// Poll `ready` once a frame, and then `Take`. Dropping a `Pending` cancels its call. It may outlive
// its client and move between threads, but only one may use it at a time.
template <typename T>
class [[nodiscard]] Pending {
 public:
  Pending() = default;  // No call.
  Pending(std::unique_ptr<Call> call, std::future<absl::StatusOr<T>> result)
      : call_(std::move(call)), result_(std::move(result)) {}

  // A call was started, and its result has not been taken.
  bool active() const { return result_.valid(); }

  // `Take` would return the call's result at once. Never blocks.
  bool ready() const {
    return active() && result_.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  }

  // Waits for the result, and hands it over once.
  absl::StatusOr<T> Take() {
    if (!active()) return absl::FailedPreconditionError("no call is pending");
    return result_.get();
  }

  // The result becomes CANCELLED, unless it has already arrived.
  void Cancel() {
    if (call_ != nullptr) call_->Cancel();
  }

 private:
  std::unique_ptr<Call> call_;
  std::future<absl::StatusOr<T>> result_;
};

struct VersionInfo {
  std::string version;
  std::chrono::system_clock::time_point registered_at;
  bool rolled_back = false;  // Requests may still name it, but a plain rollback passes over it.
  std::string error;         // Why the server cannot compile the stored sources. Empty if it can.
};

struct DomainInfo {
  std::string name;
  std::string version;               // The current one.
  std::vector<VersionInfo> history;  // Every kept version, the latest to be made current first.
};

using wire::kNoVersion;  // As an expected version: the domain must not exist yet.

struct Registration {
  DomainInfo info;
  std::vector<Diagnostic> warnings;
  bool unchanged = false;  // These sources were already the current version.
};

// One version's files as they were registered, whether or not they still compile.
struct RemoteSources {
  DomainInfo info;
  std::string version;            // The one that `files` belong to.
  std::vector<SourceFile> files;  // The root file is first.
};

// One version of a registered domain, loaded from the server's sources, so that names can be
// resolved on this side.
struct RemoteDomain {
  DomainInfo info;
  std::string version;  // The one that `domain` holds.
  std::shared_ptr<const Domain> domain;
};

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
  // replaces the plan, or with `Outcome::kKept` only the token.
  std::optional<Running> running;
  std::chrono::nanoseconds time{0};  // On the game's clock, for the cooldowns of a running plan.
  int plans = 1;  // Look for this many different plans, up to 1,000; see `Answer::more_plans`.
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

  // `files` holds the root file and then its imports; see `ReadDomainFiles`. ABORTED if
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

  // See htn/stream.h. The budget comes from `search`, whose time limit is for each tick.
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

// Plans over one `PlanStream` call, from a thread of its own, and opens another whenever that is
// lost or takes longer to answer than the client's timeout. The runner follows the server's current
// version of its domain, and registers its own only if the server has none.
std::shared_ptr<PlannerLink> RemotePlanner(const Client& client, const SearchOptions& options = {});

}  // namespace htn::client
