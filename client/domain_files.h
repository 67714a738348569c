// Domains on disk.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "htn/load.h"
#include "wire/domain_files.h"

namespace htn::client {

using wire::LoadDomainFile;
using wire::ReadFile;

// The domain, or INVALID_ARGUMENT with its errors as `FormatDiagnostics` writes them.
absl::StatusOr<std::shared_ptr<const Domain>> DomainOrErrors(LoadedDomain loaded);

// The root file at `path` and all that it imports, for `Client::RegisterDomain`.
absl::StatusOr<std::vector<SourceFile>> ReadDomainFiles(const std::string& path);

}  // namespace htn::client
