#include "server/store/postgres_database.h"

#include <poll.h>

#include <algorithm>
#include <atomic>
#include <thread>
#include <utility>

#include "absl/strings/str_cat.h"
#include "server/store/postgres_connection.h"

namespace htn::server {
namespace {

// No wait for a table lasts the second after which PostgreSQL looks for a deadlock, so it is never
// a restore that has to give way. The result says whether the server refuses writes.
constexpr char kBeginRead[] =
    "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;"
    "SET LOCAL lock_timeout = '500ms';"
    "SELECT pg_is_in_recovery() OR current_setting('default_transaction_read_only')::boolean";

// Writers take turns on one advisory lock, which also covers creating the tables. A replica that
// freezes while it holds the lock loses it. Every setting ends with the transaction, so that a
// connection pooler can stand in between.
constexpr char kBeginWrite[] =
    "BEGIN ISOLATION LEVEL READ COMMITTED;"
    "SET LOCAL lock_timeout = '4s';"
    "SET LOCAL idle_in_transaction_session_timeout = '10s';"
    "SELECT set_config('synchronous_commit', 'on', true)"
    " WHERE current_setting('synchronous_commit') = 'off';"
    "SELECT pg_advisory_xact_lock(6845550);"  // "htn" in ASCII.
    "SET LOCAL lock_timeout = '500ms'";

// Waits for notifications on a connection and a thread of its own.
class Listener final : public Database::Subscription {
 public:
  Listener(PostgresAddress address, std::function<void()> on_change)
      : connection_(std::move(address)),
        on_change_(std::move(on_change)),
        thread_([this] { Listen(); }) {}

  ~Listener() override {
    stopping_ = true;
    thread_.join();
  }

 private:
  static constexpr int kPauseMilliseconds = 200;  // Between looks at `stopping_`.
  static constexpr std::chrono::milliseconds kFirstRetry{100};
  static constexpr std::chrono::milliseconds kLongestRetry{2000};

  void Listen() {
    std::chrono::steady_clock::time_point next_attempt;
    std::chrono::milliseconds retry = kFirstRetry;
    while (!stopping_) {
      if (!connection_.is_open() && std::chrono::steady_clock::now() >= next_attempt) {
        const bool listening = connection_.Open().ok() && connection_.Run("LISTEN htn_store").ok();
        if (listening)
          on_change_();  // Changes made while nobody listened were announced to nobody.
        retry = listening ? kFirstRetry : std::min(2 * retry, kLongestRetry);
        next_attempt = std::chrono::steady_clock::now() + retry;
      }
      pollfd wanted{.fd = connection_.socket(), .events = POLLIN};  // When closed, it only waits.
      if (poll(&wanted, 1, kPauseMilliseconds) > 0 &&
          connection_.TakeNotifications().value_or(false)) {
        on_change_();
      }
    }
  }

  PostgresConnection connection_;
  const std::function<void()> on_change_;
  std::atomic<bool> stopping_ = false;
  std::thread thread_;
};

class PostgresDatabase final : public Database {
 public:
  explicit PostgresDatabase(PostgresAddress address) : connection_(std::move(address)) {}

  const std::string& name() const override { return connection_.address().name; }

  absl::Status Begin(Access access) override {
    access_ = access;
    // A connection that was dropped while idle fails at once, and deserves a second attempt. One
    // whose server is silent does not.
    if (connection_.is_open()) {
      const auto start = std::chrono::steady_clock::now();
      absl::Status status = TryBegin();
      if (status.ok() || std::chrono::steady_clock::now() - start > kDatabaseTimeout / 2) {
        return status;
      }
    }
    if (absl::Status status = connection_.Open(); !status.ok()) return status;
    return TryBegin();
  }

  absl::Status Commit() override {
    if (access_ == Access::kRead) return connection_.Run("COMMIT").status();
    absl::Status status = connection_.Run("NOTIFY htn_store; COMMIT").status();
    if (!absl::IsUnavailable(status)) return status;
    return absl::UnavailableError(
        absl::StrCat(status.message(), "; the change may or may not have been stored"));
  }

  void Abort() override {
    if (connection_.is_open()) connection_.Run("ROLLBACK").IgnoreError();
  }

  absl::StatusOr<Rows> Run(const char* sql, Parameters parameters) override {
    return connection_.Run(sql, parameters);
  }

  // Unlike `to_regclass`, a query of the catalog sees what the lock's previous holder created.
  const char* find_table_sql() const override {
    return "SELECT 1 FROM pg_tables WHERE tablename = $1"
           " AND schemaname = ANY (current_schemas(false))";
  }

  // A restore drops the primary keys first, and adds each again only after its table's rows.
  const char* find_restore_sql() const override {
    return "SELECT 1 FROM pg_index WHERE indisprimary AND indrelid IN"
           " ('htn_store'::regclass, 'htn_versions'::regclass, 'htn_files'::regclass)"
           " HAVING count(*) < 3";
  }

  std::unique_ptr<Subscription> Subscribe(std::function<void()> on_change) const override {
    return std::make_unique<Listener>(connection_.address(), std::move(on_change));
  }

 private:
  // libpq checks that a server takes writes only as it connects. One may be made read-only later,
  // or a pooler may move the session, and another host may then be the primary.
  absl::Status TryBegin() {
    if (access_ == Access::kWrite) return connection_.Run(kBeginWrite).status();
    const absl::StatusOr<Rows> rows = connection_.Run(kBeginRead);
    if (!rows.ok() || *rows != Rows{{"t"}} || !connection_.address().needs_writes) {
      return rows.status();
    }
    return connection_.Fail(absl::StatusCode::kUnavailable, "the database has become read-only");
  }

  PostgresConnection connection_;
  Access access_ = Access::kRead;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Database>> OpenPostgres(const std::string& url) {
  absl::StatusOr<PostgresAddress> address = PostgresAddress::Parse(url);
  if (!address.ok()) return address.status();
  return std::make_unique<PostgresDatabase>(*std::move(address));
}

}  // namespace htn::server
