// A database in PostgreSQL, which replicas share. It connects again whenever it has to.
#pragma once

#include <memory>
#include <string>

#include "server/store/database.h"

namespace htn::server {

// Fails only for a malformed URL.
absl::StatusOr<std::unique_ptr<Database>> OpenPostgres(const std::string& url);

}  // namespace htn::server
