// One compiled version of a domain.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "htn/domain.h"
#include "htn/planner.h"
#include "server/scheduling/memory_account.h"

namespace htn::server {

// Immutable. A request holds one from start to end, whatever is registered meanwhile.
struct Version {
  std::string id;
  // Null for stored sources that this release cannot compile, and then `error` says why.
  // `History::Find` and `Registry::Resolve` never give such a version.
  std::shared_ptr<const Program> program;
  std::int64_t bytes = 0;  // About the memory that the program takes.
  absl::Status error;
  std::vector<SourceFile> rejected_files;

  const Domain& domain() const { return DomainOf(*program); }
  const std::vector<SourceFile>& files() const { return program ? domain().files : rejected_files; }
};

// The SHA-256 of the files, in hexadecimal. The first is the root; the others' order is immaterial.
// It is the same in every process, so replicas and clients agree on it.
std::string VersionId(std::span<const SourceFile> files);

// These two may take long. The program is charged to `memory` for as long as anything holds it.
std::shared_ptr<const Version> CompileVersion(std::shared_ptr<const Domain> domain,
                                              MemoryAccount& memory = MemoryAccount::Unlimited());
std::shared_ptr<const Version> CompileStored(const std::string& name, const std::string& id,
                                             std::vector<SourceFile> files, MemoryAccount& memory);

}  // namespace htn::server
