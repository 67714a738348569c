// A libpq connection that never waits longer than `kDatabaseTimeout` for any one host, and closes
// after any failure. For one thread at a time.
#pragma once

#include <memory>
#include <string>
#include <utility>

#include "server/store/database.h"

struct pg_conn;

namespace htn::server {

struct PostgresAddress {
  // INVALID_ARGUMENT for a malformed URL. The message repeats no part of it.
  static absl::StatusOr<PostgresAddress> Parse(const std::string& url);

  std::string url;   // May hold a password.
  std::string name;  // Holds none.
  // Only a host that takes writes will do, unless `target_session_attrs` asks for another kind.
  bool needs_writes = true;
};

class PostgresConnection {
 public:
  explicit PostgresConnection(PostgresAddress address) : address_(std::move(address)) {}

  const PostgresAddress& address() const { return address_; }
  bool is_open() const { return connection_ != nullptr; }

  absl::Status Open();
  // Without parameters `sql` may be several statements, and the rows are the last one's.
  absl::StatusOr<Database::Rows> Run(const char* sql, Database::Parameters parameters = {});

  // Takes what the server has sent unasked, without waiting. True if that was a notification.
  absl::StatusOr<bool> TakeNotifications();
  int socket() const;  // Readable when there is something to take.

  absl::Status Fail(absl::StatusCode code, const char* reason);  // Closes the connection.

 private:
  struct Close {
    void operator()(pg_conn* connection) const;
  };

  bool Send(const char* sql, Database::Parameters parameters);
  absl::Status AwaitResult();
  absl::Status Lost();

  const PostgresAddress address_;
  std::unique_ptr<pg_conn, Close> connection_;
};

}  // namespace htn::server
