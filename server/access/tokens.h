// The bearer tokens that the server accepts. Safe to share between threads.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <shared_mutex>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "server/access/calls.h"

namespace htn::server {

inline constexpr std::size_t kMinTokenBytes = 16;
inline constexpr std::size_t kMaxTokenBytes = 4096;

class Tokens {
 public:
  // Replaces the tokens that have `right` by those in a file's text: one a line, with blank lines
  // and # comments. An error gives a line's number but never its text. A text with a bad line adds
  // no token, but still withdraws those that it lacks. One that is cut short changes nothing.
  // A text without tokens withdraws them all, but is an error the first time.
  absl::Status Replace(Right right, std::string_view text);

  // The greatest right of `token`. The time taken tells nothing of how near a guess came.
  std::optional<Right> RightOf(std::string_view token) const;

 private:
  using Digest = std::array<unsigned char, 32>;

  struct Group {
    bool loaded = false;
    std::vector<std::string> tokens;
    std::vector<Digest> digests;
  };

  static Digest DigestOf(std::string_view token);

  mutable std::shared_mutex mutex_;
  std::array<Group, 2> groups_;  // By right. Guarded by `mutex_`.
};

// The token in the value of an Authorization header. Empty unless that is "Bearer TOKEN".
std::string_view BearerToken(std::string_view authorization);

}  // namespace htn::server
