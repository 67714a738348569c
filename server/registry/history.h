// The kept versions of one domain, at one moment. Immutable.
#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "server/registry/version.h"
#include "server/store/record.h"

namespace htn::server {

class History {
 public:
  struct Entry {
    VersionRecord record;
    std::shared_ptr<const Version> version;
  };

  // There must be an entry.
  History(std::string name, std::vector<Entry> entries)
      : name_(std::move(name)), entries_(std::move(entries)) {}

  const std::string& name() const { return name_; }
  // In the order in which they were last current, so the current one is first.
  const std::vector<Entry>& entries() const { return entries_; }
  // It may have no program. To plan with it, use `Find`.
  const std::shared_ptr<const Version>& current() const { return entries_.front().version; }

  // The current version for an empty `id`. Null if `id` is not kept.
  std::shared_ptr<const Version> Lookup(const std::string& id) const;
  // Likewise, but FAILED_PRECONDITION if it is not kept or does not compile.
  absl::StatusOr<std::shared_ptr<const Version>> Find(const std::string& id) const;

 private:
  std::string name_;
  std::vector<Entry> entries_;
};

}  // namespace htn::server
