// Numbers, bools and quoted ids, from text and back.
#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace htn {

// Nothing unless all of `text` is one decimal number that fits.
template <typename Number>
std::optional<Number> ParseWhole(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

std::optional<bool> ParseBool(std::string_view text);         // In any letter case.
std::optional<std::int64_t> ParseInt(std::string_view text);  // Also `3.0` and `1e3`, if exact.
std::optional<double> ParseFloat(std::string_view text);      // Finite.

// The shortest digits that read back as `value`, with an exponent only if it is huge or tiny.
std::string SpellFloat(double value);

// An object's id as a call holds it: bare if it is a name, and otherwise in double quotes.
std::string SpellId(std::string_view id);

// What `text` holds if it is one quoted string with valid backslash escapes.
std::optional<std::string> Unquote(std::string_view text);

}  // namespace htn
