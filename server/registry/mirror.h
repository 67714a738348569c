// The store's domains, compiled and in memory. Any thread may read it, and one at a time update it.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "server/registry/history.h"
#include "server/store/store.h"

namespace htn::server {

class Mirror {
 public:
  using Snapshot = std::shared_ptr<const History>;

  explicit Mirror(MemoryAccount& memory) : memory_(memory) {}

  Snapshot Lookup(const std::string& name) const;  // Null for an unknown name.
  std::vector<Snapshot> List() const;              // By name.

  // The rest is for the thread that updates.

  const std::string& stamp() const { return stamp_; }  // Empty before the first update.
  std::shared_ptr<const Version> LookupVersion(const std::string& id) const;  // Null if unknown.
  // False for a version that did not compile, too: someone may have stored it again, undamaged.
  bool HasCompiled(const std::string& id) const;

  // Compiles what is new, while readers go on with the old, and then changes everything at once.
  // `contents` must have the sources of each version that is neither compiled nor `added`.
  void Update(Store::Contents contents, const std::shared_ptr<const Version>& added = nullptr);

 private:
  using Domains = std::map<std::string, Snapshot>;

  std::shared_ptr<const Version> Compile(const std::string& name, const std::string& id,
                                         Store::Contents& contents) const;
  void LogChanges(const Domains& before) const;

  MemoryAccount& memory_;
  std::string stamp_;
  std::map<std::string, std::shared_ptr<const Version>> versions_;  // By id.
  mutable std::mutex mutex_;
  Domains domains_;  // Guarded by `mutex_`.
};

}  // namespace htn::server
