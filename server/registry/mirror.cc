#include "server/registry/mirror.h"

#include <utility>

#include "server/log/log.h"

namespace htn::server {
namespace {

template <typename Map>
typename Map::mapped_type ValueOrNull(const Map& map, const std::string& key) {
  const auto found = map.find(key);
  return found == map.end() ? nullptr : found->second;
}

}  // namespace

Mirror::Snapshot Mirror::Lookup(const std::string& name) const {
  const std::lock_guard lock(mutex_);
  return ValueOrNull(domains_, name);
}

std::vector<Mirror::Snapshot> Mirror::List() const {
  const std::lock_guard lock(mutex_);
  std::vector<Snapshot> histories;
  histories.reserve(domains_.size());
  for (const auto& domain : domains_) histories.push_back(domain.second);
  return histories;
}

std::shared_ptr<const Version> Mirror::LookupVersion(const std::string& id) const {
  return ValueOrNull(versions_, id);
}

bool Mirror::HasCompiled(const std::string& id) const {
  const auto version = LookupVersion(id);
  return version && version->program;
}

void Mirror::Update(Store::Contents contents, const std::shared_ptr<const Version>& added) {
  Domains domains;
  decltype(versions_) versions;
  for (const auto& [name, records] : contents.domains) {
    std::vector<History::Entry> entries;
    for (const VersionRecord& record : records) {
      std::shared_ptr<const Version>& version = versions[record.id];
      if (HasCompiled(record.id)) {
        version = LookupVersion(record.id);
      } else if (!version) {
        version = added && added->id == record.id ? added : Compile(name, record.id, contents);
      }
      entries.push_back({record, version});
    }
    domains[name] = std::make_shared<const History>(name, std::move(entries));
  }
  // Swapping leaves the old programs to be freed outside the lock.
  {
    const std::lock_guard lock(mutex_);
    domains_.swap(domains);
  }
  if (!stamp_.empty()) LogChanges(domains);
  versions_.swap(versions);
  stamp_ = std::move(contents.stamp);
}

std::shared_ptr<const Version> Mirror::Compile(const std::string& name, const std::string& id,
                                               Store::Contents& contents) const {
  auto version = CompileStored(name, id, std::move(contents.sources[id]), memory_);
  if (!version->program && !versions_.contains(id)) {
    log::Error("a stored version does not compile", {{"domain", name}, {"error", version->error}});
  }
  return version;
}

void Mirror::LogChanges(const Domains& before) const {
  for (const Snapshot& now : List()) {
    const Snapshot then = ValueOrNull(before, now->name());
    if (!then || then->current()->id != now->current()->id) {
      log::Info("domain changed", {{"domain", now->name()}, {"version", now->current()->id}});
    }
  }
  for (const auto& domain : before) {
    if (!Lookup(domain.first)) log::Info("domain deleted", {{"domain", domain.first}});
  }
}

}  // namespace htn::server
