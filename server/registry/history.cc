#include "server/registry/history.h"

#include "server/registry/changes.h"

namespace htn::server {

std::shared_ptr<const Version> History::Lookup(const std::string& id) const {
  if (id.empty()) return current();
  for (const Entry& entry : entries_) {
    if (entry.record.id == id) return entry.version;
  }
  return nullptr;
}

absl::StatusOr<std::shared_ptr<const Version>> History::Find(const std::string& id) const {
  std::shared_ptr<const Version> version = Lookup(id);
  if (!version) return NotKept(name_, id, current()->id);
  if (!version->program) return version->error;
  return version;
}

}  // namespace htn::server
