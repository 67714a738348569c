#include "client/domain_files.h"

#include <array>
#include <cerrno>
#include <cstddef>
#include <filesystem>
#include <fstream>
#include <system_error>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "planner/language/input_limits.h"

namespace htn::client {

namespace fs = std::filesystem;

absl::StatusOr<std::string> ReadFile(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string text;
  std::array<char, 1 << 16> buffer;
  while (file) {
    file.read(buffer.data(), buffer.size());
    text.append(buffer.data(), file.gcount());
    if (text.size() > kMaxDocumentBytes) {
      return absl::InvalidArgumentError(
          absl::StrCat("it is larger than ", kMaxDocumentBytes >> 20, " MiB"));
    }
  }
  if (file.eof()) return text;
  return absl::Status(absl::ErrnoToStatusCode(errno), std::generic_category().message(errno));
}

LoadedDomain LoadDomainFile(const std::string& path) { return LoadDomain(path, ReadFile); }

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
  std::error_code error;
  const fs::path here = fs::current_path(error);
  if (error) return absl::ErrnoToStatus(error.value(), "cannot find the working folder");

  // An import that leaves the root file's folder and comes back names that folder. Only then do the
  // paths start further up.
  const std::vector<SourceFile>& on_disk = (*domain)->files;
  std::vector<SourceFile> files = on_disk;
  for (fs::path base = (here / path).lexically_normal(); base != base.parent_path();) {
    base = base.parent_path();
    for (std::size_t i = 0; i < files.size(); ++i) {
      const fs::path absolute = (here / on_disk[i].path).lexically_normal();
      files[i].path = absolute.lexically_relative(base).generic_string();
    }
    if (LoadDomain(files).domain != nullptr) return files;
  }
  return absl::InvalidArgumentError(
      absl::StrCat(path, ": error: to be registered, a domain must import by relative paths"));
}

}  // namespace htn::client
