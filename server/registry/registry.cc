#include "server/registry/registry.h"

#include <atomic>
#include <mutex>
#include <optional>
#include <thread>

#include "server/log/log.h"
#include "server/registry/changes.h"
#include "server/registry/follower.h"
#include "server/registry/mirror.h"
#include "server/store/store.h"

namespace htn::server {
namespace {

using SteadyClock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kWritePause{100};  // Between attempts.

absl::Status NotLoaded() {
  return absl::UnavailableError("the server has not yet loaded its domains from the store");
}

}  // namespace

struct Registry::Parts {
  explicit Parts(Limits given) : limits(given), mirror(*given.memory) {}

  // Brings the mirror up to date.
  absl::Status Refresh() {
    const std::lock_guard lock(store_mutex);
    auto contents = store->Read(mirror.stamp(),
                                [this](const std::string& id) { return !mirror.HasCompiled(id); });
    if (!contents.ok()) {
      ++store_errors;
      if (store_up) down_since = SteadyClock::now();
      store_up = false;
      return contents.status();
    }
    if (*contents) mirror.Update(**std::move(contents));
    synced_at = SteadyClock::now();
    store_up = true;
    return absl::OkStatus();
  }

  // Tells of a refresh's outcome if that is news. For `Start`, and then the follower's thread.
  void Report(const absl::Status& status) {
    if (status != reported) {
      if (!status.ok()) log::Warning("cannot read the store", {{"error", status}});
      if (status.ok() && loaded) log::Info("the store can be read again");
      reported = status;
    }
    if (!status.ok() || loaded.exchange(true)) return;
    log::Info("store loaded",
              {{"store", store->database().name()}, {"domains", mirror.List().size()}});
  }

  // Gives the domain as it is after the change, which is null if that deleted it. It waits out the
  // first moments of an outage, so that a restart of the database fails no change.
  absl::StatusOr<Snapshot> Write(const Store::Change& change,
                                 const std::shared_ptr<const Version>& added = nullptr) {
    if (!loaded) return NotLoaded();
    const SteadyClock::time_point deadline =
        (store_up ? SteadyClock::now() : down_since.load()) + kDatabaseTimeout;
    while (true) {
      std::optional<absl::Status> verdict;
      Store::Change attempt = change;
      attempt.rule = [&](const DomainRecords& all) {
        absl::StatusOr<VersionRecords> after = change.rule(all);
        verdict = after.status();
        return after;
      };
      absl::StatusOr<Snapshot> after = TryWrite(attempt, added);
      if (after.ok() || (verdict && !verdict->ok())) return after;
      ++store_errors;
      // A lost answer may hide a commit, and only a registration does no harm if it happens twice.
      if (!absl::IsUnavailable(after.status()) || (verdict && !added) ||
          SteadyClock::now() >= deadline) {
        ++failed_changes;
        log::Error("cannot write to the store",
                   {{"domain", change.domain}, {"error", after.status()}});
        return after;
      }
      std::this_thread::sleep_for(kWritePause);
    }
  }

  absl::StatusOr<Snapshot> TryWrite(const Store::Change& change,
                                    const std::shared_ptr<const Version>& added) {
    const std::lock_guard lock(store_mutex);
    auto contents = store->Write(change, [&](const std::string& id) {
      return !mirror.HasCompiled(id) && !(added && added->id == id);
    });
    if (!contents.ok()) return contents.status();
    mirror.Update(*std::move(contents), added);
    return mirror.Lookup(change.domain);
  }

  const Limits limits;
  absl::Status reported;

  // Held from a transaction's start until the mirror has its result, so that the mirror never goes
  // back in time. Readers never take it, so a slow database delays no plan.
  std::mutex store_mutex;
  std::optional<Store> store;  // Guarded by `store_mutex`.
  Mirror mirror;               // Updated under `store_mutex`.

  std::atomic<bool> loaded = false;
  std::atomic<bool> store_up = false;
  std::atomic<std::int64_t> store_errors = 0;
  std::atomic<std::int64_t> failed_changes = 0;
  std::atomic<SteadyClock::time_point> synced_at = SteadyClock::now();
  std::atomic<SteadyClock::time_point> down_since;

  Follower follower;
  std::unique_ptr<Database::Subscription> subscription;
};

Registry::Registry(Limits limits) : parts_(std::make_unique<Parts>(limits)) {}

Registry::~Registry() { Stop(); }

absl::Status Registry::Start(const StoreOptions& options) {
  Parts& parts = *parts_;
  absl::StatusOr<std::unique_ptr<Database>> database = OpenDatabase(options.location);
  if (!database.ok()) return database.status();
  parts.store.emplace(*std::move(database));
  absl::Status first = parts.Refresh();
  if (!first.ok() && !absl::IsUnavailable(first)) return first;
  parts.Report(first);

  parts.subscription = parts.store->database().Subscribe([&parts] { parts.follower.Wake(); });
  if (!first.ok()) parts.follower.Wake();
  parts.follower.Start(
      [&parts] {
        absl::Status status = parts.Refresh();
        parts.Report(status);
        return status;
      },
      options.poll);
  return absl::OkStatus();
}

void Registry::Stop() { parts_->follower.Stop(); }

absl::StatusOr<Registry::Registered> Registry::Register(
    const std::shared_ptr<const Version>& version, const std::string& expected) {
  const std::string& name = version->domain().name;
  const VersionRecord record{
      .id = version->id,
      .registered_at = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now()),
      .bytes = version->bytes};
  bool unchanged = false;
  const auto rule = [&](const DomainRecords& all) {
    unchanged = all.contains(name) && all.at(name).front().id == record.id;
    return AfterRegistering(all, name, record, expected, parts_->limits);
  };
  // Even sources that are stored already are written, which mends a damaged copy.
  absl::StatusOr<Snapshot> after = parts_->Write({name, rule, version->files()}, version);
  if (!after.ok()) return after.status();
  return Registered{*std::move(after), unchanged};
}

absl::StatusOr<Registry::Snapshot> Registry::RollBack(const std::string& name,
                                                      const std::string& version) {
  const auto rule = [&](const DomainRecords& all) -> absl::StatusOr<VersionRecords> {
    absl::StatusOr<VersionRecords> after = AfterRollingBack(all, name, version);
    if (!after.ok()) return after;
    const auto target = parts_->mirror.LookupVersion(after->front().id);
    if (target && !target->program) return target->error;
    return after;
  };
  return parts_->Write({name, rule});
}

absl::Status Registry::Delete(const std::string& name) {
  const auto rule = [&](const DomainRecords& all) { return AfterDeleting(all, name); };
  return parts_->Write({name, rule}).status();
}

absl::StatusOr<Registry::Snapshot> Registry::Find(const std::string& name) const {
  if (Snapshot history = parts_->mirror.Lookup(name)) return history;
  if (!loaded()) return NotLoaded();
  std::vector<std::string> names;
  for (const Snapshot& history : List()) names.push_back(history->name());
  return NotRegistered(name, names);
}

absl::StatusOr<Registry::Found> Registry::Find(const std::string& name,
                                               const std::string& version) const {
  absl::StatusOr<Snapshot> history = Find(name);
  if (!history.ok()) return history.status();
  auto found = (*history)->Find(version);
  if (!found.ok()) return found.status();
  return Found{*std::move(history), *std::move(found)};
}

absl::StatusOr<Registry::Found> Registry::FindAfter(const absl::Status& caught_up,
                                                    const std::string& name,
                                                    const std::string& version) const {
  absl::StatusOr<Found> found = Find(name, version);
  if (found.ok() || caught_up.ok()) return found;
  return caught_up;
}

std::vector<Registry::Snapshot> Registry::List() const { return parts_->mirror.List(); }

bool Registry::loaded() const { return parts_->loaded; }

bool Registry::store_up() const { return parts_->store_up; }

MemoryAccount& Registry::memory() const { return *parts_->limits.memory; }

Registry::Stats Registry::stats() const {
  const std::chrono::duration<double> age = SteadyClock::now() - parts_->synced_at.load();
  Stats stats{.store_up = parts_->store_up,
              .store_errors = parts_->store_errors,
              .failed_changes = parts_->failed_changes,
              .sync_age_seconds = age.count()};
  for (const Snapshot& history : List()) {
    ++stats.domains;
    for (const History::Entry& entry : history->entries()) {
      ++stats.versions;
      stats.broken_versions += entry.version->program ? 0 : 1;
      stats.bytes += entry.record.bytes;
    }
  }
  return stats;
}

void Registry::CatchUp(Done done) const {
  if (!loaded()) return done(NotLoaded());
  parts_->follower.Await([this, done = std::move(done)](const absl::Status& status) mutable {
    if (status.ok() || parts_->store_up) return done(status);
    // Another replica may know, so the caller should try again. Why the store failed is for the
    // log.
    done(absl::UnavailableError(
        "the request names a domain or version that this server does not hold, and it cannot read "
        "its store to look for it"));
  });
}

}  // namespace htn::server
