// Documents to and from a `google.protobuf.Struct`.
//
// An error is INVALID_ARGUMENT. Its message is the path to the value, such as ".hp.orc" or "", then
// ": " and the cause.
#pragma once

#include <string_view>

#include "absl/status/status.h"
#include "htn/document.h"

namespace google::protobuf {
class Struct;
}  // namespace google::protobuf

namespace htn::wire {

// Fills `out`, which is empty. Scalars become strings, so none is rounded. `map` may be null, and a
// key that it has twice is an error.
absl::Status EncodeStruct(const Node& map, google::protobuf::Struct& out);

// Fills `out`, which is empty. A `Struct` has no order, so keys are sorted: then equal requests
// give equal words, and the same first error. A number that may have been rounded is an error.
absl::Status DecodeStruct(const google::protobuf::Struct& map, Node& out);

// Puts `place` before the path of such an error.
absl::Status Within(std::string_view place, const absl::Status& status);

}  // namespace htn::wire
