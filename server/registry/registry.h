// The domains that the server knows, by name. Safe to share between threads.
//
// A store holds the truth, and replicas may share it. The registry keeps all of it compiled in
// memory, and a thread of its own follows the store's changes. So a request never waits for the
// database unless it names something that this replica has not seen.
//
//   Registry registry({});
//   absl::Status status = registry.Start({.location = "htn.db"});
//   registry.Resolve("guard", "", [](absl::StatusOr<Registry::Found> found) { ... });
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/functional/any_invocable.h"
#include "absl/status/statusor.h"
#include "htn/arrays.h"
#include "server/registry/history.h"
#include "wire/endpoint.h"

namespace htn::server {

// The location of a store that writes no file, and ends with the process.
inline constexpr char kMemoryStore[] = ":memory:";
using wire::kNoVersion;

struct StoreOptions {
  // An SQLite file, `kMemoryStore`, or a postgresql:// URL, which may hold a password.
  std::string location = "htn.db";
  // How often to look for changes of which no notification came.
  std::chrono::milliseconds poll = std::chrono::seconds(1);
};

class Registry {
 public:
  // They count what is in the store, so they hold for all replicas together.
  struct Limits {
    std::size_t domains = 1000;
    std::size_t versions = 10;  // Kept for each domain, the current one included. At least 1.
    std::int64_t bytes = std::int64_t{1} << 30;  // Of all kept versions, by `Version::bytes`.
    MemoryAccount* memory = &MemoryAccount::Unlimited();  // Must outlive every version.
  };

  // A domain at one moment. Later changes leave it as it is.
  using Snapshot = std::shared_ptr<const History>;

  struct Found {
    Snapshot history;
    std::shared_ptr<const Version> version;  // It has a program.
  };

  struct Registered {
    Snapshot history;
    bool unchanged = false;  // The version was already the current one.
  };

  struct Stats {
    std::size_t domains = 0;
    std::size_t versions = 0;
    std::size_t broken_versions = 0;  // Stored, but this release cannot compile them.
    std::int64_t bytes = 0;           // What counts towards `Limits::bytes`.
    bool store_up = false;            // The latest attempt to read the store succeeded.
    std::int64_t store_errors = 0;    // Failed reads and writes, since the start.
    std::int64_t failed_changes = 0;  // Changes that failed for the store's sake, likewise.
    double sync_age_seconds = 0;      // Since the latest successful read, or else since the start.
  };

  using Done = absl::AnyInvocable<void(const absl::Status&)>;

  explicit Registry(Limits limits);
  ~Registry();

  // Opens and loads the store. Fails if waiting would not help: for a file that cannot be opened, a
  // malformed URL or a newer format. If PostgreSQL is out of reach it succeeds, and goes on trying.
  // Until it is `loaded`, the registry is empty and answers UNAVAILABLE. Call it once.
  absl::Status Start(const StoreOptions& options);
  // Ends the thread. Calls that wait for it, and later ones that would, get UNAVAILABLE.
  void Stop();

  // Changes. They wait for the database, and are durable once they succeed. UNAVAILABLE if it is
  // out of reach, and RESOURCE_EXHAUSTED if its disk is full.

  // Makes `version` the current one of the domain that it declares. ABORTED unless `expected` is
  // empty or the version that this replaces. RESOURCE_EXHAUSTED past a limit.
  absl::StatusOr<Registered> Register(const std::shared_ptr<const Version>& version,
                                      const std::string& expected = "");
  // An empty `version` is the one that the current one replaced.
  absl::StatusOr<Snapshot> RollBack(const std::string& name, const std::string& version);
  absl::Status Delete(const std::string& name);

  // Reads. They come from memory, and never block.

  absl::StatusOr<Snapshot> Find(const std::string& name) const;  // NOT_FOUND if it is unknown.
  // An empty `version` is the current one.
  absl::StatusOr<Found> Find(const std::string& name, const std::string& version) const;
  std::vector<Snapshot> List() const;  // By name.
  bool loaded() const;
  bool store_up() const;  // As in `Stats`.
  Stats stats() const;
  MemoryAccount& memory() const;  // For compiling what is to be registered.

  // Calls `done` once, when memory holds every change that any replica had acknowledged before this
  // call, or with the reason why it cannot. That is usually on the registry's thread, so `done`
  // should be short.
  void CatchUp(Done done) const;

  // Calls `done(absl::StatusOr<Found>)` once. If the version is in memory, that is at once and
  // allocates nothing. If not, it is after `CatchUp`. Both strings must live until then.
  template <typename Callback>
  void Resolve(const std::string& name, const std::string& version, Callback done) const {
    absl::StatusOr<Found> found = Find(name, version);
    if (found.ok() || absl::IsInvalidArgument(found.status())) return done(std::move(found));
    CatchUp([this, &name, &version, done = std::move(done)](const absl::Status& status) mutable {
      done(FindAfter(status, name, version));
    });
  }

 private:
  struct Parts;

  absl::StatusOr<Found> FindAfter(const absl::Status& caught_up, const std::string& name,
                                  const std::string& version) const;

  std::unique_ptr<Parts> parts_;
};

}  // namespace htn::server
