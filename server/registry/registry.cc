#include "server/registry/registry.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "planner/language/names.h"
#include "planner/language/text.h"

namespace htn::server {

absl::StatusOr<Registry::Registered> Registry::Register(std::shared_ptr<const Version> version) {
  const std::string name = version->domain().name;
  const std::lock_guard change(change_mutex_);
  const Snapshot before = Lookup(name);
  if (before && before->current()->id == version->id) return Registered{before, true};
  if (!before && size() >= limits_.domains) {
    return absl::ResourceExhaustedError(
        absl::StrCat("the server already holds its limit of ", limits_.domains,
                     " domains; delete one, or raise --max-domains"));
  }
  const auto after = std::make_shared<History>(before ? *before : History());
  after->Add({std::move(version), std::chrono::system_clock::now()}, limits_.versions);
  Publish(name, after);
  return Registered{after};
}

absl::StatusOr<Registry::Snapshot> Registry::Find(const std::string& name) const {
  if (Snapshot history = Lookup(name)) return history;
  if (name.empty()) return absl::InvalidArgumentError("the request names no domain");
  std::vector<std::string> names;
  for (const Snapshot& history : List()) names.push_back(history->current()->domain().name);
  return absl::NotFoundError(
      absl::StrCat("no domain named ", Cite(name), " is registered", DidYouMean(name, names)));
}

absl::StatusOr<Registry::Snapshot> Registry::RollBack(const std::string& name,
                                                      const std::string& version) {
  const std::lock_guard change(change_mutex_);
  const absl::StatusOr<Snapshot> before = Find(name);
  if (!before.ok()) return before.status();
  const auto after = std::make_shared<History>(**before);
  if (absl::Status status = after->RollBack(version); !status.ok()) return status;
  Publish(name, after);
  return after;
}

absl::Status Registry::Delete(const std::string& name) {
  const std::lock_guard change(change_mutex_);
  const absl::StatusOr<Snapshot> before = Find(name);
  if (before.ok()) Publish(name, nullptr);
  return before.status();
}

std::vector<Registry::Snapshot> Registry::List() const {
  const std::lock_guard lock(mutex_);
  std::vector<Snapshot> histories;
  histories.reserve(domains_.size());
  for (const auto& [name, history] : domains_) histories.push_back(history);
  return histories;
}

std::size_t Registry::size() const {
  const std::lock_guard lock(mutex_);
  return domains_.size();
}

Registry::Snapshot Registry::Lookup(const std::string& name) const {
  const std::lock_guard lock(mutex_);
  const auto found = domains_.find(name);
  return found == domains_.end() ? nullptr : found->second;
}

// Callers still hold the history that this replaces, so no program is freed under `mutex_`.
void Registry::Publish(const std::string& name, const Snapshot& history) {
  const std::lock_guard lock(mutex_);
  if (history) {
    domains_[name] = history;
  } else {
    domains_.erase(name);
  }
}

}  // namespace htn::server
