// Requests in the JSON mapping of Protocol Buffers. The library's own reader words its errors for
// the library's authors, and what it accepts differs between releases.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "server/scheduling/memory_account.h"

namespace google::protobuf {
class Descriptor;
}  // namespace google::protobuf

namespace htn::server {

// A message of `type` in the binary format; an empty text is the empty message. It first makes
// `charge` what the reading takes. An error gives the line and column. It knows the kinds of field
// that requests have, which are not maps, fixed-width integers or well-known types but `Struct`.
absl::StatusOr<std::string> BinaryFromJson(const google::protobuf::Descriptor& type,
                                           std::string_view json, MemoryCharge& charge);

}  // namespace htn::server
