#include "server/store/postgres_connection.h"

#include <libpq-fe.h>
#include <openssl/ssl.h>
#include <poll.h>

#include <array>
#include <cstdlib>
#include <map>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"

namespace htn::server {
namespace {

constexpr Oid kByteaOid = 17;
constexpr int kTimeoutMilliseconds = std::chrono::milliseconds(kDatabaseTimeout).count();

using Result = std::unique_ptr<PGresult, void (*)(PGresult*)>;

absl::StatusCode CodeOf(const char* sql_state) {
  if (sql_state == nullptr) return absl::StatusCode::kUnavailable;  // From libpq itself.
  const std::string_view state = sql_state;
  if (state == "53100") return absl::StatusCode::kResourceExhausted;  // The disk is full.
  // A lost connection, a standby, a conflict, a lack of resources, a lock's timeout, a shutdown,
  // and a table that a restore has dropped or already made.
  for (const char* passing : {"08", "25", "40", "53", "55P03", "57", "42P01", "42P07"}) {
    if (state.starts_with(passing)) return absl::StatusCode::kUnavailable;
  }
  return absl::StatusCode::kInternal;
}

Database::Rows RowsOf(const PGresult* result) {
  Database::Rows rows(PQntuples(result));
  for (int row = 0; row < PQntuples(result); ++row) {
    for (int column = 0; column < PQnfields(result); ++column) {
      const char* const text = PQgetvalue(result, row, column);
      if (PQftype(result, column) != kByteaOid) {
        rows[row].emplace_back(text);
        continue;
      }
      std::size_t size = 0;
      unsigned char* bytes = PQunescapeBytea(reinterpret_cast<const unsigned char*>(text), &size);
      rows[row].emplace_back(bytes, bytes + size);
      PQfreemem(bytes);
    }
  }
  return rows;
}

// libpq may leave the end of a large TLS record in OpenSSL's buffer, where `poll` cannot see it.
bool HasBufferedInput(PGconn* connection) {
  const auto* const tls = static_cast<const SSL*>(PQsslStruct(connection, "OpenSSL"));
  return tls != nullptr && SSL_pending(tls) > 0;
}

// What is passed to libpq overrides its variables, so a default of ours must give way to them.
const char* VariableOr(const char* variable, const char* otherwise) {
  const char* const value = std::getenv(variable);
  return value != nullptr && *value != '\0' ? value : otherwise;
}

// libpq's own default takes the first host that answers, which after a failover may be a standby.
const char* DefaultSessionKind() { return VariableOr("PGTARGETSESSIONATTRS", "read-write"); }

// libpq would take the rest of a password with a bare '@', '/' or '?' for the host, port or
// database, and its errors repeat those.
bool HasClearCredentials(std::string_view url) {
  url.remove_prefix(url.find("://") + 3);
  const std::size_t at = url.rfind('@');
  return at == std::string_view::npos || url.find_first_of("@/?") == at;
}

}  // namespace

absl::StatusOr<PostgresAddress> PostgresAddress::Parse(const std::string& url) {
  PQconninfoOption* const options = PQconninfoParse(url.c_str(), nullptr);
  const bool parsed = options != nullptr;
  std::map<std::string, std::string> values;
  for (const PQconninfoOption* option = options; parsed && option->keyword != nullptr; ++option) {
    if (option->val != nullptr) values[option->keyword] = option->val;
  }
  PQconninfoFree(options);
  const std::string& port = values["port"];
  if (!parsed || !HasClearCredentials(url) ||
      port.find_first_not_of("0123456789,") != std::string::npos) {
    return absl::InvalidArgumentError(
        "--store: the URL is not of the form postgresql://USER:PASSWORD@HOST:PORT/DATABASE"
        "?OPTION=VALUE, with options that libpq knows; inside a part, write '@' as %40, '/' as "
        "%2F, '?' as %3F, '&' as %26 and '%' as %25");
  }
  const std::string& given_kind = values["target_session_attrs"];
  const std::string kind = given_kind.empty() ? DefaultSessionKind() : given_kind;
  return PostgresAddress{.url = url,
                         .name = absl::StrCat("postgresql://", values["host"],
                                              port.empty() ? "" : ":", port, "/", values["dbname"]),
                         .needs_writes = kind == "read-write" || kind == "primary"};
}

void PostgresConnection::Close::operator()(pg_conn* connection) const { PQfinish(connection); }

absl::Status PostgresConnection::Open() {
  const std::string seconds = std::to_string(kDatabaseTimeout.count());
  // The URL overrides what comes before it. The keepalives find a silent listener's lost server.
  const auto keys = std::to_array<const char*>(
      {"connect_timeout", "keepalives_idle", "keepalives_interval", "keepalives_count",
       "target_session_attrs", "fallback_application_name", "dbname", "client_encoding", nullptr});
  const auto values = std::to_array<const char*>({VariableOr("PGCONNECT_TIMEOUT", seconds.c_str()),
                                                  "10", "5", "3", DefaultSessionKind(), "htnd",
                                                  address_.url.c_str(), "UTF8", nullptr});
  connection_.reset(PQconnectdbParams(keys.data(), values.data(), /*expand_dbname=*/1));
  if (PQstatus(connection_.get()) != CONNECTION_OK) return Lost();
  PQsetNoticeProcessor(
      connection_.get(), [](void* /*argument*/, const char* /*notice*/) {}, nullptr);
  return PQsetnonblocking(connection_.get(), 1) == 0 ? absl::OkStatus() : Lost();
}

absl::StatusOr<Database::Rows> PostgresConnection::Run(const char* sql,
                                                       Database::Parameters parameters) {
  if (!Send(sql, parameters)) return Lost();
  Database::Rows rows;
  while (true) {
    if (absl::Status status = AwaitResult(); !status.ok()) return status;
    const Result result(PQgetResult(connection_.get()), PQclear);
    if (!result) return rows;
    if (const ExecStatusType outcome = PQresultStatus(result.get());
        outcome != PGRES_TUPLES_OK && outcome != PGRES_COMMAND_OK) {
      const char* const reason = PQresultErrorField(result.get(), PG_DIAG_MESSAGE_PRIMARY);
      if (reason == nullptr) return Lost();
      return Fail(CodeOf(PQresultErrorField(result.get(), PG_DIAG_SQLSTATE)), reason);
    }
    rows = RowsOf(result.get());
  }
}

absl::StatusOr<bool> PostgresConnection::TakeNotifications() {
  if (PQconsumeInput(connection_.get()) == 0) return Lost();
  bool notified = false;
  while (PGnotify* const notification = PQnotifies(connection_.get())) {
    PQfreemem(notification);
    notified = true;
  }
  return notified;
}

int PostgresConnection::socket() const { return PQsocket(connection_.get()); }

bool PostgresConnection::Send(const char* sql, Database::Parameters parameters) {
  if (parameters.size() == 0) return PQsendQuery(connection_.get(), sql) != 0;
  std::vector<std::string> numbers;
  numbers.reserve(parameters.size());  // `values` points into it.
  std::vector<const char*> values;
  std::vector<int> lengths;
  std::vector<int> binary;
  for (const Database::Parameter& parameter : parameters) {
    std::string_view value;
    if (const auto* number = std::get_if<std::int64_t>(&parameter)) {
      value = numbers.emplace_back(std::to_string(*number));
    } else if (const auto* text = std::get_if<std::string>(&parameter)) {
      value = *text;
    } else {
      value = std::get<Database::Bytes>(parameter).data;
    }
    values.push_back(value.data());
    lengths.push_back(static_cast<int>(value.size()));
    binary.push_back(std::holds_alternative<Database::Bytes>(parameter) ? 1 : 0);
  }
  return PQsendQueryParams(connection_.get(), sql, static_cast<int>(values.size()), nullptr,
                           values.data(), lengths.data(), binary.data(), /*resultFormat=*/0) != 0;
}

absl::Status PostgresConnection::AwaitResult() {
  while (PQisBusy(connection_.get()) != 0) {
    const int unsent = PQflush(connection_.get());
    if (unsent < 0) return Lost();
    if (unsent == 0 && PQisBusy(connection_.get()) == 0) break;  // Sending also reads.
    pollfd wanted{.fd = socket(), .events = POLLIN};
    if (unsent > 0) wanted.events |= POLLOUT;
    if (!HasBufferedInput(connection_.get()) && poll(&wanted, 1, kTimeoutMilliseconds) == 0) {
      return Fail(absl::StatusCode::kUnavailable, "the database does not answer");
    }
    if (PQconsumeInput(connection_.get()) == 0) return Lost();
  }
  return absl::OkStatus();
}

absl::Status PostgresConnection::Fail(absl::StatusCode code, const char* reason) {
  // There is a line for each host that was tried, and the indented ones are advice.
  std::vector<std::string> lines = absl::StrSplit(reason, '\n', absl::SkipEmpty());
  std::erase_if(lines, [](const std::string& line) { return line.starts_with('\t'); });
  const std::string message =
      absl::StrCat("the store ", address_.name, ": ", absl::StrJoin(lines, "; "));
  connection_.reset();
  return {code, message};
}

absl::Status PostgresConnection::Lost() {
  return Fail(absl::StatusCode::kUnavailable, PQerrorMessage(connection_.get()));
}

}  // namespace htn::server
