// A transaction that remembers its first failure, and does nothing after it. So the code that uses
// one reads straight through, and learns the outcome from `Commit`.
#pragma once

#include <utility>

#include "server/store/database.h"

namespace htn::server {

class Transaction {
 public:
  Transaction(Database& database, Database::Access access)
      : database_(database), status_(database.Begin(access)) {}
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction() {
    if (!committed_) database_.Abort();
  }

  const Database& database() const { return database_; }
  bool ok() const { return status_.ok(); }
  void Fail(const absl::Status& status) { status_.Update(status); }

  // No rows after a failure.
  Database::Rows Run(const char* sql, Database::Parameters parameters = {}) {
    if (!ok()) return {};
    absl::StatusOr<Database::Rows> rows = database_.Run(sql, parameters);
    status_ = rows.status();
    return std::move(rows).value_or(Database::Rows());
  }

  absl::Status Commit() {
    if (ok()) status_ = database_.Commit();
    committed_ = ok();
    return status_;
  }

 private:
  Database& database_;
  absl::Status status_;
  bool committed_ = false;
};

}  // namespace htn::server
