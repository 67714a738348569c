#include "server/registry/history.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "planner/language/text.h"

namespace htn::server {
namespace {

bool Stands(const History::Entry& entry) { return !entry.rolled_back; }

auto Is(const std::string& id) {
  return [&id](const History::Entry& entry) { return entry.version->id == id; };
}

absl::Status NotKept(const std::string& id, const Version& current) {
  return absl::FailedPreconditionError(absl::StrCat("version: domain '", current.domain().name,
                                                    "' keeps no version ", Cite(id),
                                                    "; its current version is ", current.id));
}

}  // namespace

absl::StatusOr<std::shared_ptr<const Version>> History::Find(const std::string& id) const {
  if (id.empty()) return current();
  const auto entry = std::find_if(entries_.begin(), entries_.end(), Is(id));
  if (entry == entries_.end()) return NotKept(id, *current());
  return entry->version;
}

void History::Add(Entry entry, std::size_t capacity) {
  std::erase_if(entries_, Is(entry.version->id));
  entries_.insert(entries_.begin(), std::move(entry));
  if (entries_.size() > capacity) entries_.resize(capacity);
}

absl::Status History::RollBack(const std::string& id) {
  const auto to = id.empty() ? std::find_if(entries_.begin() + 1, entries_.end(), Stands)
                             : std::find_if(entries_.begin(), entries_.end(), Is(id));
  if (to == entries_.end()) {
    if (!id.empty()) return NotKept(id, *current());
    return absl::FailedPreconditionError(absl::StrCat("domain '", current()->domain().name,
                                                      "' has no earlier version to roll back to"));
  }
  // Going back withdraws the versions passed over. Undoing a rollback withdraws none.
  if (Stands(*to)) std::for_each(entries_.begin(), to, [](Entry& e) { e.rolled_back = true; });
  to->rolled_back = false;
  std::rotate(entries_.begin(), to, to + 1);
  return absl::OkStatus();
}

}  // namespace htn::server
