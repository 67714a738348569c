// What `htnd --probe` does, for a container that has no other HTTP client.
#pragma once

#include <string>

#include "absl/status/status.h"

namespace htn::server {

// Whether the server that was given `address` as its --metrics is ready.
absl::Status Probe(const std::string& address);

}  // namespace htn::server
