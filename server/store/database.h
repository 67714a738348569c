// One connection to a database, reduced to what the store needs of SQLite and PostgreSQL alike.
// For one thread at a time.
//
// UNAVAILABLE means that trying again may help, and RESOURCE_EXHAUSTED that the disk is full. No
// message holds a password.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/status/statusor.h"

namespace htn::server {

// The longest that a call waits for a lock, an answer, or a connection to each host.
inline constexpr std::chrono::seconds kDatabaseTimeout{5};

class Database {
 public:
  enum class Access : std::uint8_t {
    kRead,   // Sees one moment throughout.
    kWrite,  // Excludes every other writer.
  };

  struct Bytes {
    std::string_view data;
  };
  using Parameter = std::variant<std::int64_t, std::string, Bytes>;
  using Parameters = std::initializer_list<Parameter>;
  using Rows = std::vector<std::vector<std::string>>;  // Integers are in decimal.

  // Ends the notifications when it is destroyed.
  class Subscription {
   public:
    virtual ~Subscription() = default;
  };

  virtual ~Database() = default;

  virtual const std::string& name() const = 0;  // For people to read.

  // Everything else happens in a transaction. A commit is durable once it has succeeded.
  virtual absl::Status Begin(Access access) = 0;
  virtual absl::Status Commit() = 0;
  virtual void Abort() = 0;  // Does nothing outside a transaction.

  // One statement, in which $1, $2 and so on appear in that order.
  virtual absl::StatusOr<Rows> Run(const char* sql, Parameters parameters) = 0;
  // A statement that gives a row if there is a table named $1.
  virtual const char* find_table_sql() const = 0;
  // A statement that gives a row while a restore has yet to finish the store's tables. Null if this
  // kind of database is restored all at once.
  virtual const char* find_restore_sql() const = 0;

  // Calls `on_change`, on another thread, whenever a writer may have committed. Null if this kind
  // of database cannot tell.
  virtual std::unique_ptr<Subscription> Subscribe(std::function<void()> on_change) const = 0;
};

// `location` is as in `StoreOptions`. A PostgreSQL database connects only when it is first used.
absl::StatusOr<std::unique_ptr<Database>> OpenDatabase(const std::string& location);

}  // namespace htn::server
