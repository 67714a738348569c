#include "planner/base/integer.h"

#include <algorithm>
#include <cstdint>

#include "planner/base/text.h"

namespace htn {

std::optional<std::string> RespellInteger(std::string_view text) {
  constexpr std::int64_t kMaxDigits = 20;
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  std::int64_t zeros = 0;  // The number is `digits` times ten to this power.
  if (const std::size_t e = text.find_first_of("eE"); e != text.npos) {
    const std::optional<int> exponent = ParseWhole<int>(text.substr(e + 1));
    if (!exponent) return std::nullopt;
    zeros = *exponent;
    text = text.substr(0, e);
  }
  std::string digits(text);
  if (const std::size_t point = digits.find('.'); point != digits.npos) {
    digits.erase(point, 1);
    zeros -= static_cast<std::int64_t>(digits.size() - point);
  }
  if (digits.empty() || !std::ranges::all_of(digits, IsDigit)) return std::nullopt;
  digits.erase(0, digits.find_first_not_of('0'));
  if (digits.empty()) return "0";
  for (; digits.back() == '0'; ++zeros) digits.pop_back();
  if (zeros < 0 || std::ssize(digits) + zeros > kMaxDigits) return std::nullopt;
  return Cat(negative ? "-" : "", digits.append(zeros, '0'));
}

}  // namespace htn
