// One compiled version of a domain.
#pragma once

#include <memory>
#include <span>
#include <string>

#include "planner/compiler/compiler.h"
#include "planner/language/domain.h"

namespace htn::server {

// Immutable. A request holds one from start to end, whatever is registered meanwhile.
struct Version {
  std::string id;
  std::shared_ptr<const Program> program;

  const Domain& domain() const { return DomainOf(*program); }
};

// The SHA-256 of the files, in hexadecimal. The first is the root; the others' order is immaterial.
// It is the same in every process, so replicas and clients agree on it.
std::string VersionId(std::span<const SourceFile> files);

// May take long: call it with no lock held.
std::shared_ptr<const Version> CompileVersion(std::shared_ptr<const Domain> domain);

}  // namespace htn::server
