// An `Endpoint`'s address, as gRPC needs it. Internal to the library.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace htn::client {

struct Target {
  // INVALID_ARGUMENT for a list with anything but IP addresses in it.
  static absl::StatusOr<Target> Parse(const std::string& address);

  bool is_list() const { return !listed_hosts.empty(); }

  std::string uri;
  bool is_local = false;  // A Unix socket, or one host that is this machine.
  // For a list. The hosts are spelt as `inet_ntop` spells them.
  std::vector<std::string> listed_hosts;
  std::string first_address;
};

}  // namespace htn::client
