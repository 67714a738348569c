// Messages in the JSON mapping of Protocol Buffers.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace google::protobuf {
class Descriptor;
class Message;
}  // namespace google::protobuf

namespace htn::server {

// A message of `type` in the binary format. An empty text is the empty message.
absl::StatusOr<std::string> BinaryFromJson(const google::protobuf::Descriptor& type,
                                           std::string_view json);

// For scripts that read it without generated code: fields at their defaults are written too, and a
// 64-bit integer is a number unless a double cannot hold it. Any parser of the mapping reads that,
// but the library writes it only in its later releases.
std::string JsonOf(const google::protobuf::Message& message);

}  // namespace htn::server
