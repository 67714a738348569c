#include "client/domain_files.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"

namespace htn::client {

absl::StatusOr<std::shared_ptr<const Domain>> DomainOrErrors(LoadedDomain loaded) {
  if (loaded.domain != nullptr) return loaded.domain;
  std::erase_if(loaded.diagnostics, [](const Diagnostic& diagnostic) {
    return diagnostic.severity != Diagnostic::Severity::kError;
  });
  return absl::InvalidArgumentError(
      absl::StripTrailingAsciiWhitespace(FormatDiagnostics(loaded.diagnostics)));
}

absl::StatusOr<std::vector<SourceFile>> ReadDomainFiles(const std::string& path) {
  const auto domain = DomainOrErrors(LoadDomainFile(path));
  if (!domain.ok()) return domain.status();
  absl::StatusOr<std::vector<SourceFile>> files = wire::PortableFiles(**domain);
  if (files.ok()) return files;
  return absl::InvalidArgumentError(absl::StrCat(path, ": error: ", files.status().message()));
}

}  // namespace htn::client
