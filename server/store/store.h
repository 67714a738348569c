// Domains' sources and version histories in a database. It knows nothing of compiling, and every
// call is one transaction. For one thread at a time.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "htn/domain.h"
#include "server/store/database.h"
#include "server/store/record.h"

namespace htn::server {

class Store {
 public:
  // All that the store held at one moment.
  struct Contents {
    // Every change draws a new one at random. A counter would repeat after a restored backup.
    std::string stamp;
    DomainRecords domains;
    std::map<std::string, std::vector<SourceFile>> sources;  // By version; only those asked for.
  };

  // Whether the caller needs the sources of a version.
  using Wanted = std::function<bool(const std::string& id)>;

  struct Change {
    std::string domain;
    // Gives its versions afterwards, or none to delete it. An error refuses the change.
    std::function<absl::StatusOr<VersionRecords>(const DomainRecords& all)> rule;
    // If given, these are stored as the sources of the version that is current afterwards.
    std::span<const SourceFile> sources;
  };

  explicit Store(std::unique_ptr<Database> database) : database_(std::move(database)) {}

  const Database& database() const { return *database_; }

  // Nothing if the stamp is still `known`. The first call creates the tables if need be.
  absl::StatusOr<std::optional<Contents>> Read(const std::string& known, const Wanted& wanted);

  // The contents after the change, which is then durable. A `Read` must have succeeded before.
  absl::StatusOr<Contents> Write(const Change& change, const Wanted& wanted);

 private:
  std::unique_ptr<Database> database_;
  // Tables that vanish later are an error, and not an empty store for replicas to follow.
  bool prepared_ = false;
};

}  // namespace htn::server
