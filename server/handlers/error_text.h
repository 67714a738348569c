// Error messages that reach the caller. gRPC sends them in trailers, where a byte outside printable
// ASCII takes three, and clients replace trailers over 8 KiB by an error of their own.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "htn/domain.h"

namespace htn::server {

// `message` if it fits. Otherwise its start and its end, cut between characters.
std::string FitMessage(std::string_view message);

// Why a domain was rejected. Each error comes with its source line if there is room, and without if
// not. If even that is too long, the text says how to get the rest.
std::string RejectionMessage(std::span<const Diagnostic> diagnostics);

}  // namespace htn::server
