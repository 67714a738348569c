// The store's tables, which are the same in SQLite and PostgreSQL. docs/storage.md describes them.
//
// A release that changes them raises `kStoreFormat`, converts the older formats in `PrepareTables`,
// and adds its own databases to tests/server/stores/fixtures.
// `htn_store.format` must stay where it is.
#pragma once

#include <string>

#include "absl/status/status.h"
#include "server/store/transaction.h"

namespace htn::server {

inline constexpr int kStoreFormat = 1;

// Creates the tables unless they exist, and otherwise writes nothing.
absl::Status PrepareTables(Database& database);

// Fails the transaction because part of the store is missing, as `what` says. That is UNAVAILABLE
// in a database where a restore may yet supply the part, and otherwise DATA_LOSS.
void FailAsIncomplete(Transaction& transaction, const std::string& what);

// Fails the transaction unless the tables are in this release's format. A newer replica may convert
// them at any time, so every transaction starts with this.
void CheckFormat(Transaction& transaction);

}  // namespace htn::server
