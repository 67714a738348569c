#include "server/registry/version.h"

#include <openssl/sha.h>

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"

namespace htn::server {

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

std::shared_ptr<const Version> CompileVersion(std::shared_ptr<const Domain> domain) {
  std::string id = VersionId(domain->files);
  return std::make_shared<const Version>(Version{std::move(id), Compile(std::move(domain))});
}

}  // namespace htn::server
