// Requests in the JSON mapping of Protocol Buffers. The library's own reader words its errors for
// the library's authors, and what it accepts differs between releases.
#pragma once

#include <string_view>

#include "absl/status/statusor.h"
#include "htn/document.h"
#include "server/scheduling/memory_account.h"

namespace google::protobuf {
class Message;
}  // namespace google::protobuf

namespace htn::server {

// Fills `request`, which is empty; an empty text is the empty message. The request's own fields of
// type `Struct` stay unset, and are returned as a map in the form that `wire::DecodeStruct` gives.
// So their numbers never pass through a double.
//
// It first makes `charge` what the message and that map take. An error gives the line and column.
// It knows the kinds of field that requests have, which are not maps, floats or other well-known
// types.
absl::StatusOr<Node> ReadJsonRequest(std::string_view json, google::protobuf::Message& request,
                                     MemoryCharge& charge);

}  // namespace htn::server
