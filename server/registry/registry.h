// The domains that the server knows, by name. Safe to share between threads. It holds them in
// memory alone.
//
//   const auto history = registry.Find("guard");
//   if (history.ok()) Serve((*history)->current());
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "server/registry/history.h"

namespace htn::server {

class Registry {
 public:
  struct Limits {
    std::size_t domains = 1000;
    std::size_t versions = 10;  // Kept for each domain, the current one included. At least 1.
  };

  // A domain at one moment. Later changes leave it as it is.
  using Snapshot = std::shared_ptr<const History>;

  struct Registered {
    Snapshot history;
    bool unchanged = false;  // The version was already the current one.
  };

  explicit Registry(Limits limits) : limits_(limits) {}

  // Makes `version` the current one of the domain that it declares. RESOURCE_EXHAUSTED if that
  // would be one domain too many.
  absl::StatusOr<Registered> Register(std::shared_ptr<const Version> version);

  // These three give NOT_FOUND for an unknown name.
  absl::StatusOr<Snapshot> Find(const std::string& name) const;
  absl::StatusOr<Snapshot> RollBack(const std::string& name, const std::string& version);
  absl::Status Delete(const std::string& name);

  std::vector<Snapshot> List() const;  // By name.
  std::size_t size() const;

 private:
  Snapshot Lookup(const std::string& name) const;  // Null for an unknown name.
  // Every change takes effect here, whole. A null `history` removes the name.
  void Publish(const std::string& name, const Snapshot& history);

  const Limits limits_;
  // Held through a whole change. Readers never take it, so a slow change delays no plan.
  std::mutex change_mutex_;
  mutable std::mutex mutex_;
  std::map<std::string, Snapshot> domains_;  // Guarded by `mutex_`.
};

}  // namespace htn::server
