// Loading a domain from disk, for the tools. Games use `ReadDomainFiles` from htn/runner.h.
#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "htn/load.h"
#include "htn/runner.h"
#include "wire/domain_files.h"

namespace htn::client {

using wire::LoadDomainFile;
using wire::ReadFile;

// The domain, or INVALID_ARGUMENT with its errors as `FormatDiagnostics` writes them.
absl::StatusOr<std::shared_ptr<const Domain>> DomainOrErrors(LoadedDomain loaded);

}  // namespace htn::client
