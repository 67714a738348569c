// Requests in the JSON mapping of Protocol Buffers. The library's own reader words its errors for
// the library's authors, and what it accepts differs between releases.
#pragma once

#include <cstdint>
#include <string_view>

#include "absl/status/statusor.h"
#include "htn/document.h"

namespace google::protobuf {
class Message;
}  // namespace google::protobuf

namespace htn::server {

// The most memory that reading `json` takes, with what is made of it, in bytes.
std::int64_t WeighJson(std::string_view json);

// Fills `request`, which is empty; an empty text is the empty message. The request's own fields of
// type `Struct` stay unset, and are returned as a map in the form that `wire::DecodeStruct` gives.
// So their numbers never pass through a double.
//
// An error gives the line and column. It knows the kinds of field that requests have, which are not
// maps, floats or other well-known types.
absl::StatusOr<Node> ReadJsonRequest(std::string_view json, google::protobuf::Message& request);

}  // namespace htn::server
