// The file keeps SQLite's rollback journal. Changes are rare, and unlike a write-ahead log that
// leaves one file to back up, which can be read even when the disk is full.
#include "server/store/sqlite_database.h"

#include <fcntl.h>
#include <sqlite3.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstdint>
#include <filesystem>
#include <system_error>
#include <thread>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "server/host/mounts.h"
#include "server/log/log.h"

namespace htn::server {
namespace {

absl::StatusCode CodeOf(int result) {
  switch (result) {
    case SQLITE_BUSY:
    case SQLITE_LOCKED:
      return absl::StatusCode::kUnavailable;
    case SQLITE_FULL:
      return absl::StatusCode::kResourceExhausted;
    default:
      return absl::StatusCode::kInternal;
  }
}

// The parameter must outlive the statement's run.
int Bind(sqlite3_stmt* statement, int index, const Database::Parameter& parameter) {
  if (const auto* number = std::get_if<std::int64_t>(&parameter)) {
    return sqlite3_bind_int64(statement, index, *number);
  }
  if (const auto* text = std::get_if<std::string>(&parameter)) {
    return sqlite3_bind_text64(statement, index, text->data(), text->size(), nullptr, SQLITE_UTF8);
  }
  const std::string_view bytes = std::get<Database::Bytes>(parameter).data;
  return sqlite3_bind_blob64(statement, index, bytes.data(), bytes.size(), nullptr);
}

class SqliteDatabase final : public Database {
 public:
  explicit SqliteDatabase(std::string path) : path_(std::move(path)) {}

  absl::Status Open() {
    sqlite3* opened = nullptr;
    const int result = sqlite3_open(path_.c_str(), &opened);
    connection_.reset(opened);
    if (result != SQLITE_OK) return Error();
    sqlite3_busy_timeout(opened, std::chrono::milliseconds(kDatabaseTimeout).count());
    // Deleting the journal is what commits, and only EXTRA waits for that to reach the disk.
    return Run("PRAGMA synchronous = EXTRA", {}).status();
  }

  const std::string& name() const override { return path_; }

  absl::Status Begin(Access access) override {
    // SQLite would go on reading the file that it opened.
    int moved = 0;
    sqlite3_file_control(connection_.get(), "main", SQLITE_FCNTL_HAS_MOVED, &moved);
    if (moved != 0) {
      return absl::InternalError(absl::StrCat(
          "the store ", path_, ": the file was moved or deleted while the server ran; restart it"));
    }
    return Run(access == Access::kWrite ? "BEGIN IMMEDIATE" : "BEGIN", {}).status();
  }

  absl::Status Commit() override { return Run("COMMIT", {}).status(); }

  void Abort() override {
    if (sqlite3_get_autocommit(connection_.get()) == 0) Run("ROLLBACK", {}).IgnoreError();
  }

  absl::StatusOr<Rows> Run(const char* sql, Parameters parameters) override {
    sqlite3_stmt* statement = nullptr;
    if (sqlite3_prepare_v2(connection_.get(), sql, -1, &statement, nullptr) != SQLITE_OK) {
      return Error();
    }
    const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> owner(statement, sqlite3_finalize);
    int index = 0;
    for (const Parameter& parameter : parameters) {
      if (Bind(statement, ++index, parameter) != SQLITE_OK) return Error();
    }
    Rows rows;
    int result = 0;
    while ((result = sqlite3_step(statement)) == SQLITE_ROW) {
      std::vector<std::string>& row = rows.emplace_back();
      for (int column = 0; column < sqlite3_column_count(statement); ++column) {
        const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement, column));
        row.emplace_back(bytes, bytes + sqlite3_column_bytes(statement, column));
      }
    }
    if (result != SQLITE_DONE) return Error();
    return rows;
  }

  const char* find_table_sql() const override {
    return "SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = $1";
  }

  const char* find_restore_sql() const override { return nullptr; }

  std::unique_ptr<Subscription> Subscribe(std::function<void()> /*on_change*/) const override {
    return nullptr;
  }

 private:
  absl::Status Error() const {
    sqlite3* const connection = connection_.get();
    const int result = sqlite3_errcode(connection);
    std::string reason = sqlite3_errmsg(connection);
    if (result == SQLITE_CANTOPEN) {
      reason += "; its folder must exist and be writable, or choose another --store";
    }
    return {CodeOf(result), absl::StrCat("the store ", path_, ": ", reason)};
  }

  const std::string path_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_{nullptr, sqlite3_close};
};

// SQLite takes a file of under two bytes for a new database, but such a file is what a failed copy
// or a full disk leaves of an old one. So a new file gets its header at once, under a lock on the
// folder that keeps a second server from seeing it before then.
absl::Status OpenFile(SqliteDatabase& database) {
  const std::filesystem::path path = database.name();
  const int folder = open(path.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  const absl::Cleanup unlock = [folder] { close(folder); };
  // Some other program may hold the lock for good, so the wait has an end.
  const auto deadline = std::chrono::steady_clock::now() + kDatabaseTimeout;
  while (flock(folder, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK &&
         std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }

  std::error_code error;
  const bool is_new = !std::filesystem::exists(path, error);
  if (const std::uintmax_t size = std::filesystem::file_size(path, error); !error && size < 2) {
    return absl::DataLossError(absl::StrCat(
        "the store ", database.name(),
        " exists but is empty; restore it from a backup, or delete it to start with no domains"));
  }
  // The journal that mends the file after a crash would be lost with the container.
  if (IsMountedAlone(path)) {
    log::Warning("the store is mounted without its folder, so a crash may damage it",
                 {{"store", database.name()}});
  }
  absl::Status status = database.Open();
  if (!is_new || !status.ok()) return status;
  status = database.Run("PRAGMA user_version = 0", {}).status();
  if (!status.ok() && std::filesystem::is_empty(path, error)) std::filesystem::remove(path, error);
  return status;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Database>> OpenSqlite(const std::string& path) {
  // SQLite would read some relative paths as URIs.
  std::error_code error;
  auto database = std::make_unique<SqliteDatabase>(
      path == ":memory:" ? path : std::filesystem::absolute(path, error).string());
  if (error) return absl::InternalError(absl::StrCat("the store ", path, ": ", error.message()));
  absl::Status status = path == ":memory:" ? database->Open() : OpenFile(*database);
  if (!status.ok()) return status;
  return database;
}

}  // namespace htn::server
