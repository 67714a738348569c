// Integers in any decimal spelling. They are read digit by digit, so none is ever rounded.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "planner/base/literal.h"

namespace htn {

// The plain spelling of a whole number of at most 20 digits: "-1500" for "-1.50e3".
std::optional<std::string> RespellInteger(std::string_view text);

// Nothing unless `text` is a whole number that fits, such as `3`, `3.0` or `1e18`.
template <typename Integer>
std::optional<Integer> ParseInteger(std::string_view text) {
  if (const auto plain = ParseWhole<Integer>(text)) return plain;
  const std::optional<std::string> digits = RespellInteger(text);
  return digits ? ParseWhole<Integer>(*digits) : std::nullopt;
}

}  // namespace htn
