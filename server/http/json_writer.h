// Replies in the JSON mapping of Protocol Buffers.
#pragma once

#include <string>

namespace google::protobuf {
class Message;
}  // namespace google::protobuf

namespace htn::server {

// For scripts that read it without generated code: fields at their defaults are written too, and a
// 64-bit integer is a number unless a double cannot hold it. Any parser of the mapping reads that,
// but the library writes it only in its later releases.
std::string JsonOf(const google::protobuf::Message& message);

}  // namespace htn::server
