#include "wire/domain_files.h"

#include <iconv.h>

#include <array>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <set>
#include <system_error>
#include <utility>

#include "absl/strings/str_cat.h"
#include "planner/base/input_limits.h"
#include "planner/document/notation.h"

namespace htn::wire {
namespace {

namespace fs = std::filesystem;

fs::path Absolute(const std::string& path) {
  std::error_code ignored;  // Without a working folder, no relative path can be read either.
  return fs::absolute(path, ignored).lexically_normal();
}

}  // namespace

std::string FromUtf16(std::string bytes) {
  if (!bytes.starts_with("\xff\xfe") && !bytes.starts_with("\xfe\xff")) return bytes;
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<std::intptr_t>(converter) == -1) return bytes;
  std::string text(bytes.size() / 2 * 3, '\0');
  char* from = bytes.data();
  char* to = text.data();
  std::size_t unread = bytes.size();
  std::size_t room = text.size();
  iconv(converter, &from, &unread, &to, &room);
  iconv_close(converter);
  text.resize(text.size() - room);
  return unread == 0 ? text : bytes;
}

absl::StatusOr<std::string> ReadFileUpTo(const std::string& path, std::size_t max_bytes) {
  std::ifstream file(path, std::ios::binary);
  std::string text;
  std::error_code no_size;  // As for a pipe.
  if (const std::uintmax_t size = fs::file_size(path, no_size); size <= max_bytes)
    text.reserve(size);
  std::array<char, 1 << 16> buffer;
  while (file) {
    file.read(buffer.data(), buffer.size());
    text.append(buffer.data(), file.gcount());
    if (text.size() > max_bytes) {
      return absl::InvalidArgumentError(
          absl::StrCat("it is larger than ", max_bytes >> 20, " MiB"));
    }
  }
  if (file.eof()) return FromUtf16(std::move(text));
  return absl::Status(absl::ErrnoToStatusCode(errno), std::generic_category().message(errno));
}

absl::StatusOr<std::string> ReadFile(const std::string& path) {
  return ReadFileUpTo(path, kMaxDocumentBytes);
}

LoadedDomain LoadDomainFile(const std::string& path, const FileReader& read) {
  // An import that leaves the working folder and comes back can spell one file in a second way.
  // Absolute paths cannot, but they make longer messages, so they are used only then.
  std::set<fs::path> seen;
  bool read_twice = false;
  LoadedDomain loaded = LoadDomain(path, [&](const std::string& file) {
    read_twice |= !seen.insert(Absolute(file)).second;
    return read(file);
  });
  return read_twice ? LoadDomain(Absolute(path).string(), read) : std::move(loaded);
}

absl::StatusOr<std::vector<SourceFile>> PortableFiles(const Domain& domain) {
  // An import that leaves the root file's folder and comes back names that folder. Only then do the
  // paths start further up.
  const std::vector<SourceFile>& on_disk = domain.files;
  std::vector<SourceFile> files = on_disk;
  if (domain.hddl) MendHddlComments(files.front().text);
  for (fs::path base = Absolute(on_disk.front().path); base != base.parent_path();) {
    base = base.parent_path();
    for (std::size_t i = 0; i < files.size(); ++i) {
      files[i].path = Absolute(on_disk[i].path).lexically_relative(base).generic_string();
    }
    if (LoadDomain(files).domain != nullptr) return files;
  }
  return absl::InvalidArgumentError("to be registered, a domain must import by relative paths");
}

}  // namespace htn::wire
