#include "server/access/secret_files.h"

#include <array>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <system_error>
#include <utility>

#include "planner/base/text.h"
#include "server/host/mounts.h"
#include "wire/domain_files.h"

namespace htn::server {
namespace {

constexpr std::size_t kMaxSecretFileBytes = 1 << 20;

absl::StatusOr<std::string> ReadOne(const SecretFiles::File& file) {
  std::ifstream input(file.path, std::ios::binary);
  std::string text;
  for (std::array<char, 4096> buffer; input && text.size() <= kMaxSecretFileBytes;) {
    input.read(buffer.data(), buffer.size());
    text.append(buffer.data(), input.gcount());
  }
  if (text.size() > kMaxSecretFileBytes) {
    return absl::InvalidArgumentError(Cat(file.flag, ": the file is larger than 1 MiB"));
  }
  if (!input.eof()) {
    const int error = errno;
    const bool lasts =
        error == ENOENT || error == ENOTDIR || error == EISDIR || error == ELOOP || error == EACCES;
    return absl::Status(
        lasts ? absl::StatusCode::kInvalidArgument : absl::StatusCode::kUnavailable,
        Cat(file.flag, ": cannot read the file: ", std::generic_category().message(error)));
  }
  text = wire::FromUtf16(std::move(text));
  if (text.find('\0') != std::string::npos) {
    return absl::InvalidArgumentError(
        Cat(file.flag,
            ": the file is binary, or UTF-16 with no byte-order mark; save it as UTF-8 text"));
  }
  return text.starts_with("\xef\xbb\xbf") ? text.substr(3) : text;
}

}  // namespace

absl::Status SecretFiles::CheckReloadable() const {
  for (const File& file : files_) {
    if (std::error_code error; std::filesystem::is_fifo(file.path, error)) {
      return absl::InvalidArgumentError(
          Cat(file.flag, ": a pipe can be read only once; give a file, or --no-reload"));
    }
    if (IsMountedAlone(file.path)) {
      return absl::InvalidArgumentError(Cat(
          file.flag,
          ": the file is mounted without its folder, so it would stay in force after you replaced "
          "it; mount the folder, or give --no-reload and restart after each change"));
    }
  }
  return absl::OkStatus();
}

absl::Status SecretFiles::Load() {
  seen_ = Read();
  return ApplySeen();
}

std::optional<absl::Status> SecretFiles::Poll() {
  const absl::StatusOr<Texts> before = std::exchange(seen_, Read());
  if (seen_ != before || seen_ == tried_) return std::nullopt;
  if (on_lost_ && absl::IsInvalidArgument(seen_.status())) on_lost_();
  return ApplySeen();
}

absl::StatusOr<SecretFiles::Texts> SecretFiles::Read() const {
  Texts texts;
  for (const File& file : files_) {
    absl::StatusOr<std::string> text = ReadOne(file);
    if (!text.ok()) return text.status();
    texts.push_back(*std::move(text));
  }
  return texts;
}

absl::Status SecretFiles::ApplySeen() {
  tried_ = seen_;
  return tried_.ok() ? apply_(*tried_) : tried_.status();
}

}  // namespace htn::server
