#include "server/store/database.h"

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "server/store/postgres_database.h"
#include "server/store/sqlite_database.h"

namespace htn::server {

absl::StatusOr<std::unique_ptr<Database>> OpenDatabase(const std::string& location) {
  // A URL that comes from a secret often ends with a line break.
  const std::string url(absl::StripAsciiWhitespace(location));
  if (absl::StartsWith(url, "postgresql://") || absl::StartsWith(url, "postgres://")) {
    return OpenPostgres(url);
  }
  // A mistyped URL must not become a file's name, nor be repeated: it may hold a password.
  if (url.empty() || absl::StrContains(url, ":/") || absl::StrContains(url, "password=") ||
      (absl::StrContains(url, ':') && absl::StrContains(url, '@'))) {
    return absl::InvalidArgumentError(
        "--store: expected a file, ':memory:' or a URL that starts with postgresql://");
  }
  return OpenSqlite(location);
}

}  // namespace htn::server
