// Where a listener serves, and who can reach it there.
#pragma once

#include <string>

#include "absl/status/statusor.h"

namespace htn::server {

struct Address {
  // HOST:PORT or unix:PATH. Left to themselves, the libraries would take a bare port to mean every
  // interface, and a bare host to mean port 443. Errors name `flag`.
  static absl::StatusOr<Address> Parse(const char* flag, const std::string& text);

  bool is_unix() const { return !path.empty(); }
  // Only this machine can connect. Any host name but "localhost" is taken to reach further.
  bool IsLocal() const;
  std::string ToString() const;

  // Call it before binding. It removes a Unix socket that a dead server left, and fails on one that
  // is alive.
  absl::Status Vacate() const;
  absl::Status CannotListen() const;  // The error for a failure to bind.

  const char* flag = "";
  std::string host;  // An IPv6 address has no brackets.
  int port = 0;      // 0 takes a free one.
  std::string path;  // Of a Unix socket, which has neither of those.
};

bool IsIpAddress(const std::string& host);

}  // namespace htn::server
