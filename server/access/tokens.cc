#include "server/access/tokens.h"

#include <openssl/crypto.h>
#include <openssl/evp.h>

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <utility>

#include "absl/strings/ascii.h"
#include "planner/base/text.h"

namespace htn::server {
namespace {

// RFC 6750's, which pass unchanged through every proxy and library.
bool IsTokenCharacter(char c) {
  return absl::ascii_isalnum(c) || std::string_view("-._~+/=").find(c) != std::string_view::npos;
}

absl::Status CheckToken(std::string_view token, std::size_t line) {
  if (!std::all_of(token.begin(), token.end(), IsTokenCharacter)) {
    return absl::InvalidArgumentError(
        Cat("line ", line, ": a token is one word of letters, digits and - . _ ~ + / ="));
  }
  if (token.size() < kMinTokenBytes || token.size() > kMaxTokenBytes) {
    return absl::InvalidArgumentError(Cat("line ", line, ": a token has ", kMinTokenBytes, " to ",
                                          kMaxTokenBytes,
                                          " characters; `openssl rand -hex 32` makes one"));
  }
  return absl::OkStatus();
}

// Whether `last` is only the start of a token that is in use.
bool IsCutShort(const std::string& last, const std::vector<std::string>& in_use) {
  return std::find(in_use.begin(), in_use.end(), last) == in_use.end() &&
         std::any_of(in_use.begin(), in_use.end(),
                     [&](const std::string& token) { return token.starts_with(last); });
}

}  // namespace

absl::Status Tokens::Replace(Right right, std::string_view text) {
  const std::unique_lock lock(mutex_);
  Group& current = groups_[static_cast<int>(right)];
  std::vector<std::string> lines;
  absl::Status status;
  std::size_t number = 0;
  for (const std::string_view line : SplitLines(text)) {
    ++number;
    const std::string_view token = Trim(line.substr(0, line.find('#')));
    if (token.empty()) continue;
    status.Update(CheckToken(token, number));
    lines.emplace_back(token);
  }
  if (lines.empty()) {
    if (!current.loaded) return absl::InvalidArgumentError("the file holds no token");
  } else if (text.ends_with(lines.back()) && IsCutShort(lines.back(), current.tokens)) {
    return absl::InvalidArgumentError("the file ends in the middle of a token");
  }

  // A mistake on one line must not keep alive a token that was taken off another.
  const auto is_gone = [&lines](const std::string& token) {
    return std::ranges::none_of(
        lines, [&](const std::string& line) { return line.find(token) != std::string::npos; });
  };
  if (status.ok()) {
    current = {.loaded = true, .tokens = std::move(lines)};
  } else {
    std::erase_if(current.tokens, is_gone);
  }
  current.digests.clear();
  for (const std::string& token : current.tokens) current.digests.push_back(DigestOf(token));
  return status;
}

std::optional<Right> Tokens::RightOf(std::string_view token) const {
  const Digest given = DigestOf(token);
  std::optional<Right> found;
  const std::shared_lock lock(mutex_);
  for (const Right right : {Right::kPlan, Right::kManage}) {
    for (const Digest& digest : groups_[static_cast<int>(right)].digests) {
      if (CRYPTO_memcmp(digest.data(), given.data(), given.size()) == 0) found = right;
    }
  }
  return found;
}

Tokens::Digest Tokens::DigestOf(std::string_view token) {
  static const EVP_MD* const sha256 = EVP_MD_fetch(nullptr, "SHA256", nullptr);
  Digest digest{};
  // Were a failure passed over, all tokens would have the same digest.
  if (EVP_Digest(token.data(), token.size(), digest.data(), nullptr, sha256, nullptr) != 1) {
    std::abort();
  }
  return digest;
}

std::string_view BearerToken(std::string_view authorization) {
  constexpr std::string_view kScheme = "Bearer ";
  if (!EqualIgnoringCase(authorization.substr(0, kScheme.size()), kScheme)) return {};
  return Trim(authorization.substr(kScheme.size()));
}

}  // namespace htn::server
