#include "planner/base/text.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"

namespace htn {
namespace {

// Spaces, punctuation and symbols beyond ASCII. Keeping them out of names turns a pasted no-break
// space, curly quote or full-width comma into a message about that character.
constexpr std::pair<char32_t, char32_t> kNotLetters[] = {
    {0x80, 0xa9},     {0xab, 0xb4},     {0xb6, 0xb9},     {0xbb, 0xbf},     {0xd7, 0xd7},
    {0xf7, 0xf7},     {0x2000, 0x200b}, {0x200e, 0x20cf}, {0x2190, 0x2bff}, {0x3000, 0x3004},
    {0x3008, 0x3020}, {0xfe10, 0xfe6f}, {0xfeff, 0xff0f}, {0xff1a, 0xff20}, {0xff3b, 0xff40},
    {0xff5b, 0xff65}, {0xfff0, 0xffff}};

bool IsWordCharacter(char32_t code) {
  if (code < 0x80) return absl::ascii_isalnum(code) || code == '_';
  return std::ranges::none_of(
      kNotLetters, [code](auto range) { return range.first <= code && code <= range.second; });
}

// Spaces that look like the plain one, or like nothing.
bool IsInvisible(char32_t code) {
  return (code >= 0x7f && code <= 0xa0) || (code >= 0x2000 && code <= 0x200f) ||
         (code >= 0x2028 && code <= 0x202f) || code == 0x3000 || code == 0xfeff;
}

// A name with one looks the same as its twin with an accented letter.
bool IsCombiningAccent(char32_t code) {
  return (code >= 0x300 && code <= 0x36f) || code == 0x3099 || code == 0x309a;
}

// On one line, cut short if it is long, and with the codes of what the eye would miss.
std::string Legible(std::string_view text) {
  constexpr std::size_t kLongest = 80;
  std::string shown;
  while (!text.empty() && shown.size() < kLongest) {
    const Character next = FirstCharacter(text);
    if (next.size == 0) {
      shown += '?';
    } else if (IsSpace(text[0])) {
      shown += ' ';
    } else if (next.code < ' ' || IsInvisible(next.code) || IsCombiningAccent(next.code)) {
      absl::StrAppendFormat(&shown, "<U+%04X>", static_cast<unsigned>(next.code));
    } else {
      shown += text.substr(0, next.size);
    }
    text.remove_prefix(std::max<std::size_t>(next.size, 1));
  }
  return text.empty() ? shown : shown + "...";
}

}  // namespace

Character FirstCharacter(std::string_view text) {
  if (text.empty()) return {};
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return {lead, 1};
  const std::size_t size = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
  if (lead < 0xc2 || lead > 0xf4 || text.size() < size) return {};
  char32_t code = lead & (0x7f >> size);
  for (std::size_t i = 1; i < size; ++i) {
    if (!IsContinuationByte(text[i])) return {};
    code = code << 6 | (text[i] & 0x3f);
  }
  constexpr char32_t kSmallest[] = {0, 0, 0x80, 0x800, 0x10000};
  if (code < kSmallest[size] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff)) return {};
  return {code, size};
}

std::size_t ValidLength(std::string_view text) {
  std::size_t length = 0;
  while (true) {
    const Character next = FirstCharacter(text.substr(length));
    if (next.size == 0 || (next.code < ' ' && !IsSpace(text[length]))) return length;
    length += next.size;
  }
}

std::vector<std::string_view> SplitLines(std::string_view text) {
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  std::vector<std::string_view> lines;
  std::size_t start = 0;
  for (std::size_t at = 0; at <= text.size(); ++at) {
    if (at < text.size() && !EndsLine(text, at)) continue;
    lines.push_back(text.substr(start, at - start));
    if (lines.back().ends_with('\r')) lines.back().remove_suffix(1);
    start = at + 1;
  }
  return lines;
}

std::string_view Trim(std::string_view text) {
  while (!text.empty() && IsSpace(text.front())) text.remove_prefix(1);
  while (!text.empty() && IsSpace(text.back())) text.remove_suffix(1);
  return text;
}

bool EqualIgnoringCase(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, absl::ascii_tolower, absl::ascii_tolower);
}

std::size_t WordLength(std::string_view text) {
  std::size_t length = 0;
  while (true) {
    const Character next = FirstCharacter(text.substr(length));
    if (next.size == 0 || !IsWordCharacter(next.code)) return length;
    length += next.size;
  }
}

bool IsReserved(std::string_view word) {
  static constexpr std::string_view kReserved[] = {"and", "or",   "not",   "if",   "else", "for",
                                                   "in",  "true", "false", "null", "pause"};
  return std::ranges::find(kReserved, word) != std::end(kReserved);
}

bool IsName(std::string_view text) {
  return !text.empty() && !IsDigit(text[0]) && WordLength(text) == text.size() && !IsReserved(text);
}

std::size_t QuotedLength(std::string_view text) {
  if (!text.starts_with('"') && !text.starts_with('\'')) return 0;
  for (std::size_t at = 1; at < text.size(); ++at) {
    if (text[at] == text[0]) return at + 1;
    if (text[at] == '\\') ++at;
  }
  return 0;
}

std::vector<std::string_view> SplitAtCommas(std::string_view text) {
  std::vector<std::string_view> items;
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '"' || c == '\'') {
      const std::size_t quoted = QuotedLength(text.substr(at));
      if (quoted == 0) break;
      at += quoted - 1;
    } else if (c == '(' || c == '[') {
      ++depth;
    } else if (c == ')' || c == ']') {
      depth = std::max(depth - 1, 0);
    } else if (c == ',' && depth == 0) {
      items.push_back(Trim(text.substr(start, at - start)));
      start = at + 1;
    }
  }
  if (const std::string_view last = Trim(text.substr(start)); !last.empty()) items.push_back(last);
  return items;
}

CallText SplitCall(std::string_view text) {
  std::size_t name = WordLength(text);
  // HDDL's names have hyphens.
  while (name > 0 && text.substr(name, 1) == "-") name += 1 + WordLength(text.substr(name + 1));
  const std::string_view rest = Trim(text.substr(name));
  if (!rest.starts_with('(') || !rest.ends_with(')')) return {text};
  return {text.substr(0, name), SplitAtCommas(rest.substr(1, rest.size() - 2))};
}

std::string Concatenate(std::initializer_list<std::string_view> parts) {
  std::string text;
  for (const std::string_view part : parts) text += part;
  return text;
}

std::string Cite(std::string_view text) { return Cat("'", Legible(text), "'"); }

std::string Count(std::size_t count, std::string_view noun) {
  return Cat(count, " ", noun, count == 1 ? "" : "s");
}

std::string ListOf(std::span<const std::string_view> words) {
  constexpr std::size_t kLongest = 16;
  std::string list;
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (i == kLongest) return Cat(list, " and ", words.size() - i, " more");
    list += Cat(i == 0 ? "" : i + 1 == words.size() ? " and " : ", ", Legible(words[i]));
  }
  return list;
}

}  // namespace htn
