// Keeps web pages from using the server through the browser of someone who can reach it. A page on
// another site is known by its Origin header. One whose own name was pointed at this server (DNS
// rebinding) has a matching Origin, and is known by its Host header.
#pragma once

#include <span>
#include <string>

#include "absl/status/status.h"

namespace htn::server {

// The arguments are the headers' values, empty if they are missing. PERMISSION_DENIED unless the
// host is localhost, an IP address or one of `allowed`, and any origin is that same host and port.
absl::Status CheckOrigin(const std::string& host, const std::string& origin, bool encrypted,
                         std::span<const std::string> allowed);

}  // namespace htn::server
