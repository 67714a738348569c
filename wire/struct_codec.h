// Documents to and from the bytes of a `google.protobuf.Struct`. The library's objects for one take
// several allocations and a hash for each value, which is many times what a small plan costs.
//
// An error is INVALID_ARGUMENT. Its message is the path to the value, such as ".hp.orc" or "", then
// ": " and the cause.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "htn/document.h"

namespace htn::wire {

enum class Scalars : std::uint8_t {
  kAsText,  // So that none is rounded.
  kAsJson,  // Those without quotes are numbers and bools.
};

// `map` may be null. A key that it has twice is an error.
absl::StatusOr<std::string> EncodeStruct(const Node& map, Scalars scalars);

// Makes `map`, which is empty, of the `parts` merged. Of two equal keys the later counts. A
// `Struct` has no order, so keys are sorted: then equal requests give equal words, and the same
// first error. A number that may have been rounded is an error.
absl::Status DecodeStruct(std::span<const std::string_view> parts, Node& map);

// Puts `place` before the path of such an error.
absl::Status Within(std::string_view place, const absl::Status& status);

}  // namespace htn::wire
