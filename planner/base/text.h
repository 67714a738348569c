// The language's characters, names and comma-separated lists, and the wording of messages.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace htn {

struct Character {
  char32_t code = 0;
  std::size_t size = 0;  // In bytes; 0 if the text is empty or is not UTF-8 here.
};

Character FirstCharacter(std::string_view text);

inline bool IsUtf8(std::string_view text) {
  char bits = 0;
  for (const char byte : text) bits |= byte;
  if ((bits & 0x80) == 0) return true;
  while (const std::size_t size = FirstCharacter(text).size) text.remove_prefix(size);
  return text.empty();
}

// The bytes at the start of `text` that are UTF-8 without control characters other than spaces.
std::size_t ValidLength(std::string_view text);

constexpr bool IsContinuationByte(char c) { return (c & 0xc0) == 0x80; }
constexpr bool IsSpace(char c) { return c == ' ' || c == '\t' || c == '\n' || c == '\r'; }
constexpr bool IsDigit(char c) { return c >= '0' && c <= '9'; }

// Whether a line ends with the byte at `at`: LF, or a CR that no LF follows.
constexpr bool EndsLine(std::string_view text, std::size_t at) {
  return text[at] == '\n' || (text[at] == '\r' && text.substr(at + 1, 1) != "\n");
}

std::vector<std::string_view> SplitLines(std::string_view text);  // Without a byte-order mark.
std::string_view Trim(std::string_view text);
bool EqualIgnoringCase(std::string_view a, std::string_view b);

// The bytes of letters, digits and underscores at the start of `text`.
std::size_t WordLength(std::string_view text);
bool IsReserved(std::string_view word);
bool IsName(std::string_view text);  // A word that starts with no digit and is not reserved.

// The bytes of the quoted text that starts `text`, quotes included; 0 if there is none.
std::size_t QuotedLength(std::string_view text);

// Splits at the commas outside brackets and quotes, and trims. A last comma adds no item.
std::vector<std::string_view> SplitAtCommas(std::string_view text);

struct CallText {
  std::string_view name;  // The whole text, unless it has the form `name(...)`.
  std::vector<std::string_view> arguments;
};

CallText SplitCall(std::string_view text);

// The text from the start of `first` to the end of `last`, which are parts of one string.
inline std::string_view Span(std::string_view first, std::string_view last) {
  return {first.data(), static_cast<std::size_t>(last.data() + last.size() - first.data())};
}

std::string Concatenate(std::initializer_list<std::string_view> parts);

// Joins text and integers. `absl::StrCat` takes no `std::string_view` in every supported Abseil.
template <typename... Parts>
std::string Cat(const Parts&... parts) {
  const auto spell = []<typename Part>(const Part& part) {
    if constexpr (std::is_integral_v<Part>) {
      return std::to_string(part);
    } else {
      return static_cast<std::string_view>(part);
    }
  };
  return Concatenate({spell(parts)...});
}

// Users' text for a message: in single quotes, on one line, and cut short if it is long.
std::string Cite(std::string_view text);
std::string Count(std::size_t count, std::string_view noun);  // "1 key", "2 keys".
std::string ListOf(std::span<const std::string_view> words);  // "a, b and c", cut short if long.

}  // namespace htn
