// What a server tells of its domains.
#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include "htn/domain.h"
#include "wire/endpoint.h"

namespace htn::client {

struct VersionInfo {
  std::string version;
  std::chrono::system_clock::time_point registered_at;
  bool rolled_back = false;  // Requests may still name it, but a plain rollback passes over it.
  std::string error;         // Why the server cannot compile the stored sources. Empty if it can.
};

struct DomainInfo {
  std::string name;
  std::string version;               // The current one.
  std::vector<VersionInfo> history;  // Every kept version, the latest to be made current first.
};

using wire::kNoVersion;

struct Registration {
  DomainInfo info;
  std::vector<Diagnostic> warnings;
  bool unchanged = false;  // These sources were already the current version.
};

// One version's files as they were registered, whether or not they still compile.
struct RemoteSources {
  DomainInfo info;
  std::string version;            // The one that `files` belong to.
  std::vector<SourceFile> files;  // The root file is first.
};

// One version of a registered domain, loaded from the server's sources, so that names can be
// resolved on this side.
struct RemoteDomain {
  DomainInfo info;
  std::string version;  // The one that `domain` holds.
  std::shared_ptr<const Domain> domain;
};

}  // namespace htn::client
