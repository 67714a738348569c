// Opens the gRPC channel for an endpoint. Internal to the library.
#pragma once

#include <grpcpp/channel.h>

#include <memory>

#include "absl/status/statusor.h"
#include "htn/client.h"

namespace htn::client {

// INVALID_ARGUMENT for a list with anything but IP addresses in it. It connects on first use.
absl::StatusOr<std::shared_ptr<grpc::Channel>> OpenChannel(const Endpoint& endpoint);

}  // namespace htn::client
