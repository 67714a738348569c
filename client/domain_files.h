// Domains on disk.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "planner/language/load_domain.h"

namespace htn::client {

// An error's message is the reason alone, without the path.
absl::StatusOr<std::string> ReadFile(const std::string& path);

LoadedDomain LoadDomainFile(const std::string& path);

// The domain, or INVALID_ARGUMENT with its errors as `FormatDiagnostics` writes them.
absl::StatusOr<std::shared_ptr<const Domain>> DomainOrErrors(LoadedDomain loaded);

// The root file at `path` and all that it imports, for `Client::RegisterDomain`. The paths are
// relative to the root file's folder, so a version depends neither on the working folder nor on
// where the files are kept.
absl::StatusOr<std::vector<SourceFile>> ReadDomainFiles(const std::string& path);

}  // namespace htn::client
