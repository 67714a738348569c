// What a store holds, besides the sources.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace htn::server {

struct VersionRecord {
  std::string id;
  std::chrono::system_clock::time_point registered_at;  // In whole seconds.
  // Requests may still name it, but it is current again only if someone asks for it.
  bool rolled_back = false;
  std::int64_t bytes = 0;  // What it counts towards the limit on memory.

  bool operator==(const VersionRecord&) const = default;
};

// A domain's kept versions in the order in which they were last current, so the current one first.
using VersionRecords = std::vector<VersionRecord>;

using DomainRecords = std::map<std::string, VersionRecords>;  // By name. None is empty.

}  // namespace htn::server
