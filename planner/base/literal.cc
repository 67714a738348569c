#include "planner/base/literal.h"

#include <charconv>
#include <cmath>
#include <iterator>

#include "absl/strings/escaping.h"
#include "planner/base/integer.h"
#include "planner/base/text.h"

namespace htn {

std::optional<bool> ParseBool(std::string_view text) {
  if (EqualIgnoringCase(text, "true")) return true;
  if (EqualIgnoringCase(text, "false")) return false;
  return std::nullopt;
}

std::optional<std::int64_t> ParseInt(std::string_view text) {
  return ParseInteger<std::int64_t>(text);
}

std::optional<double> ParseFloat(std::string_view text) {
  const std::optional<double> number = ParseWhole<double>(text);
  return number && std::isfinite(*number) ? number : std::nullopt;
}

std::string SpellFloat(double value) {
  const bool plain = value == 0 || (std::abs(value) >= 1e-4 && std::abs(value) < 0x1p53);
  const auto format = plain ? std::chars_format::fixed : std::chars_format::scientific;
  char digits[32];
  return {digits, std::to_chars(digits, std::end(digits), value + 0.0, format).ptr};
}

std::string SpellId(std::string_view id) {
  if (IsName(id)) return std::string(id);
  return Cat("\"", absl::Utf8SafeCEscape({id.data(), id.size()}), "\"");
}

std::optional<std::string> Unquote(std::string_view text) {
  std::string content;
  if (text.empty() || QuotedLength(text) != text.size() ||
      !absl::CUnescape({text.data() + 1, text.size() - 2}, &content)) {
    return std::nullopt;
  }
  return content;
}

}  // namespace htn
