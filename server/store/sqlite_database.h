// A database in one SQLite file, which several processes of one machine may share.
#pragma once

#include <memory>
#include <string>

#include "server/store/database.h"

namespace htn::server {

// Creates the file if there is none. The path ":memory:" needs none.
absl::StatusOr<std::unique_ptr<Database>> OpenSqlite(const std::string& path);

}  // namespace htn::server
