// The planner's enums and the contract's list the same members in the same order, but the
// contract's begin with an unspecified value.
#pragma once

#include <optional>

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

}  // namespace htn::wire
