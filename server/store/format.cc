#include "server/store/format.h"

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"

namespace htn::server {
namespace {

// To SQLite, BYTEA is an unknown type, whose columns keep bytes as they are.
constexpr const char* kTables[] = {
    "CREATE TABLE htn_store (format INTEGER PRIMARY KEY, stamp TEXT NOT NULL)",
    R"(CREATE TABLE htn_versions (
         domain TEXT NOT NULL, ordinal INTEGER NOT NULL, version TEXT NOT NULL,
         registered_at BIGINT NOT NULL, rolled_back INTEGER NOT NULL, bytes BIGINT NOT NULL,
         PRIMARY KEY (domain, ordinal)))",
    R"(CREATE TABLE htn_files (
         version TEXT NOT NULL, ordinal INTEGER NOT NULL, path BYTEA NOT NULL,
         content BYTEA NOT NULL, PRIMARY KEY (version, ordinal)))",
};

bool HasTables(Transaction& transaction) {
  return !transaction.Run(transaction.database().find_table_sql(), {"htn_store"}).empty();
}

}  // namespace

absl::Status PrepareTables(Database& database) {
  {
    Transaction look(database, Database::Access::kRead);
    const bool found = HasTables(look);
    if (absl::Status status = look.Commit(); found || !status.ok()) return status;
  }
  Transaction create(database, Database::Access::kWrite);
  if (!HasTables(create)) {  // Another replica may have been quicker.
    for (const char* table : kTables) create.Run(table);
    create.Run("INSERT INTO htn_store VALUES ($1, 'new')", {std::int64_t{kStoreFormat}});
  }
  return create.Commit();
}

void FailAsIncomplete(Transaction& transaction, const std::string& what) {
  const Database& database = transaction.database();
  const bool may_pass = database.find_restore_sql() != nullptr;
  transaction.Fail(
      {may_pass ? absl::StatusCode::kUnavailable : absl::StatusCode::kDataLoss,
       absl::StrCat("the store ", database.name(),
                    may_pass ? " is being restored, or is damaged: " : " is damaged: ", what)});
}

void CheckFormat(Transaction& transaction) {
  const Database::Rows rows = transaction.Run("SELECT format FROM htn_store");
  const std::string& name = transaction.database().name();
  int format = 0;
  if (rows.empty()) {
    FailAsIncomplete(transaction, "its table htn_store is empty");
  } else if (rows.size() != 1 || !absl::SimpleAtoi(rows[0][0], &format) || format < 1) {
    transaction.Fail(absl::DataLossError(
        absl::StrCat("the store ", name, " is damaged: its table htn_store names no format")));
  } else if (format > kStoreFormat) {
    transaction.Fail(absl::FailedPreconditionError(
        absl::StrCat("the store ", name, " has format ", format, ", and this release knows only ",
                     kStoreFormat, "; it is left untouched: run a newer htnd")));
  }
}

}  // namespace htn::server
