// The kept versions of one domain.
#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "server/registry/version.h"

namespace htn::server {

// A plain value: the registry changes a copy and then publishes it.
class History {
 public:
  struct Entry {
    std::shared_ptr<const Version> version;
    std::chrono::system_clock::time_point registered_at;
    // Requests may still name it, but it is current again only if someone asks for it.
    bool rolled_back = false;
  };

  // In the order in which they were last current, so the current one is first.
  const std::vector<Entry>& entries() const { return entries_; }

  // There must be an entry.
  const std::shared_ptr<const Version>& current() const { return entries_.front().version; }

  // The current version for an empty `id`. FAILED_PRECONDITION if `id` is not kept.
  absl::StatusOr<std::shared_ptr<const Version>> Find(const std::string& id) const;

  // Makes `entry` current, and forgets the oldest versions beyond `capacity`, which is at least 1.
  void Add(Entry entry, std::size_t capacity);

  // Makes the kept version `id` current, or for an empty `id` the one that the current replaced.
  // FAILED_PRECONDITION, and no change, if there is none.
  absl::Status RollBack(const std::string& id);

 private:
  std::vector<Entry> entries_;
};

}  // namespace htn::server
