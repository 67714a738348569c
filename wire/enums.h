// The planner's enums and the contract's list the same members in the same order, but the
// contract's begin with an unspecified value.
#pragma once

#include <optional>

#include "htn/planner.h"

namespace htn::wire {

template <typename Wire, typename Enum>
constexpr Wire EncodeEnum(Enum member) {
  return static_cast<Wire>(static_cast<int>(member) + 1);
}

// Empty if `number` is unspecified, or past `last`.
template <typename Enum>
constexpr std::optional<Enum> DecodeEnum(int number, Enum last) {
  if (number < 1 || number > EncodeEnum<int>(last)) return std::nullopt;
  return static_cast<Enum>(number - 1);
}

// Reasons have the same numbers on both sides, since having none is the unspecified value.
constexpr std::optional<Reason> DecodeReason(int number) {
  if (number < 0 || number > static_cast<int>(Reason::kDone)) return std::nullopt;
  return static_cast<Reason>(number);
}

}  // namespace htn::wire
