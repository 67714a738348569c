#include "server/registry/version.h"

#include <openssl/sha.h>

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "htn/load.h"
#include "planner/base/text.h"
#include "server/registry/estimate.h"
#include "server/scheduling/domain_memory.h"

namespace htn::server {
namespace {

absl::StatusOr<std::shared_ptr<const Domain>> LoadStored(const std::string& id,
                                                         std::span<const SourceFile> files) {
  if (VersionId(files) != id) return absl::DataLossError("its stored sources are damaged");
  LoadedDomain loaded = LoadDomain(files);
  if (loaded.domain) return std::move(loaded.domain);
  Diagnostic first =
      *std::ranges::find(loaded.diagnostics, Diagnostic::Severity::kError, &Diagnostic::severity);
  first.source_line.clear();
  return absl::InvalidArgumentError(std::string(Trim(FormatDiagnostics({&first, 1}))));
}

}  // namespace

std::string VersionId(std::span<const SourceFile> files) {
  std::vector<const SourceFile*> ordered;
  for (const SourceFile& file : files) ordered.push_back(&file);
  if (!ordered.empty()) {
    std::sort(ordered.begin() + 1, ordered.end(),
              [](auto* a, auto* b) { return a->path < b->path; });
  }
  // The lengths keep one file's end from passing for the next one's start.
  std::string text;
  for (const SourceFile* file : ordered) {
    absl::StrAppend(&text, file->path.size(), ":", file->path, file->text.size(), ":", file->text);
  }
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(text.data()), text.size(), digest.data());
  std::string id;
  for (const unsigned char byte : digest) absl::StrAppend(&id, absl::Hex(byte, absl::kZeroPad2));
  return id;
}

std::shared_ptr<const Version> CompileVersion(std::shared_ptr<const Domain> domain,
                                              MemoryAccount& memory) {
  Version version{.id = VersionId(domain->files), .bytes = EstimateBytes(*domain)};
  MemoryCharge charge(memory, MemoryUse::kDomains);
  charge.Force(version.bytes);
  version.program = WithCharge(Compile(std::move(domain)), std::move(charge));
  return std::make_shared<const Version>(std::move(version));
}

std::shared_ptr<const Version> CompileStored(const std::string& name, const std::string& id,
                                             std::vector<SourceFile> files, MemoryAccount& memory) {
  auto domain = LoadStored(id, files);
  if (domain.ok()) return CompileVersion(*std::move(domain), memory);
  absl::Status error = absl::FailedPreconditionError(
      absl::StrCat("version ", id, " of domain ", Cite(name),
                   " is stored, but cannot be compiled: ", domain.status().message()));
  return std::make_shared<const Version>(
      Version{.id = id, .error = std::move(error), .rejected_files = std::move(files)});
}

}  // namespace htn::server
