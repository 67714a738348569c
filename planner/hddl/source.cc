#include "planner/hddl/source.h"

#include <algorithm>
#include <array>

#include "absl/hash/hash.h"
#include "planner/base/input_limits.h"
#include "planner/base/text.h"
#include "planner/model/name_table.h"

namespace htn::hddl {
namespace {

// In the order of `Keyword`, after `kList`.
constexpr std::string_view kKeywords[] = {"define",
                                          "domain",
                                          "problem",
                                          "-",
                                          "either",
                                          "object",
                                          "and",
                                          "or",
                                          "not",
                                          "imply",
                                          "exists",
                                          "forall",
                                          "when",
                                          "=",
                                          "<",
                                          "sortof",
                                          "typeof",
                                          "increase",
                                          "total-cost",
                                          ":requirements",
                                          ":types",
                                          ":constants",
                                          ":predicates",
                                          ":functions",
                                          ":task",
                                          ":method",
                                          ":action",
                                          ":parameters",
                                          ":precondition",
                                          ":effect",
                                          ":subtasks",
                                          ":tasks",
                                          ":ordered-subtasks",
                                          ":ordered-tasks",
                                          ":ordering",
                                          ":order",
                                          ":constraints",
                                          ":domain",
                                          ":objects",
                                          ":htn",
                                          ":init",
                                          ":goal",
                                          ":metric"};
static_assert(std::size(kKeywords) == kMetric);

constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

// Each byte in lower case, or 0 if it ends a word.
constexpr std::array<unsigned char, 256> kFolded = [] {
  std::array<unsigned char, 256> folded{};
  for (int c = '!'; c < 256; ++c) folded[c] = c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
  folded['('] = folded[')'] = folded[';'] = folded[0x7f] = 0;
  return folded;
}();

unsigned char Fold(char c) { return kFolded[static_cast<unsigned char>(c)]; }

// It differs from run to run, so that no file can be written to make its names collide.
std::uint64_t Seed() { return absl::Hash<int>{}(1); }
std::uint64_t Mix(std::uint64_t hash, unsigned char c) { return (hash ^ c) * 0x9e3779b97f4a7c15; }

std::uint64_t HashOf(std::string_view word) {
  std::uint64_t hash = Seed();
  for (const char c : word) hash = Mix(hash, Fold(c));
  return hash;
}

std::size_t Start(std::string_view text) {
  return text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
}

// The location of byte `to`, given that of byte `from`.
Location Advance(std::string_view text, Location location, std::size_t from, std::size_t to) {
  for (std::size_t at = from; at < to; ++at) {
    if (EndsLine(text, at)) {
      ++location.line;
      location.column = 1;
    } else if (!IsContinuationByte(text[at])) {
      ++location.column;
    }
  }
  return location;
}

// Where a word has a byte that is not UTF-8, or a pasted space or mark, or else its size.
std::size_t FirstStrayByte(std::string_view word) {
  std::size_t at = 0;
  while ((at += WordLength(word.substr(at))) < word.size() && (word[at] & 0x80) == 0) ++at;
  return at;
}

}  // namespace

std::optional<Source::Definition> Source::Read(Keyword kind) {
  if (!Split()) return std::nullopt;
  const std::string form = Cat("(define (", kKeywords[kind - 1], " NAME) ...)");
  if (items_.empty()) {
    ErrorAt(Start(text_), Cat("the file is empty; expected ", form));
    return std::nullopt;
  }
  const Item& whole = items_.front();
  Items sections = whole.rest();
  if (whole.head() != kDefine || sections.empty()) {
    Mismatch(whole, form);
    return std::nullopt;
  }
  const Item& title = sections.Pop();
  if (title.head() != kind || title.span != 3 || title.rest().front().is_list()) {
    Mismatch(title, Cat("(", kKeywords[kind - 1], " NAME)"));
  } else if (whole.span < items_.size()) {
    Error(items_[whole.span], "this follows the end of 'define'; is there a ')' too many?");
  }
  for (const Item& section : sections) {
    if (reporter_.failed()) break;
    if (section.head() == kList) Mismatch(section, "a section, which starts with '(:'");
  }
  if (reporter_.failed()) return std::nullopt;
  return Definition{&whole, &title.rest().front(), sections};
}

bool Source::Split() {
  slots_.resize(std::size_t{1} << slot_bits_);
  spellings_.reserve(slots_.size() / 2);
  spellings_.emplace_back();
  for (const std::string_view keyword : kKeywords) Intern(keyword, HashOf(keyword));
  items_.reserve(text_.size() / 4);

  std::array<std::uint32_t, kMaxDocumentDepth> open;  // The lists that have not ended.
  std::size_t depth = 0;
  for (std::size_t at = Start(text_); at < text_.size();) {
    const char c = text_[at];
    if (IsSpace(c) || c == '\f') {
      ++at;
    } else if (c == '(') {
      if (depth == open.size()) {
        return ErrorAt(at, Cat("lists are nested deeper than the limit of ", kMaxDocumentDepth));
      }
      open[depth++] = items_.size();
      items_.push_back({static_cast<std::uint32_t>(at++)});
    } else if (c == ')') {
      if (depth == 0) return ErrorAt(at, "this ')' closes nothing");
      Item& list = items_[open[--depth]];
      list.size = ++at - list.offset;
      list.span = items_.size() - open[depth];
    } else if (c == ';') {
      while (at < text_.size() && text_[at] != '\n' && text_[at] != '\r') ++at;
    } else if (!AddWord(at)) {
      return false;
    }
  }
  return depth == 0 || ErrorAt(items_[open[depth - 1]].offset, "this '(' is never closed");
}

bool Source::AddWord(std::size_t& at) {
  const std::size_t start = at;
  // `-type` is two words, and `-1` is one.
  const bool dash = text_[at] == '-' && at + 1 < text_.size() && !IsDigit(text_[at + 1]);
  const std::size_t limit = dash ? at + 1 : text_.size();
  std::uint64_t hash = Seed();
  unsigned bits = 0;
  std::size_t end = start;
  for (unsigned char c = 0; end < limit && (c = Fold(text_[end])) != 0; ++end) {
    hash = Mix(hash, c);
    bits |= c;
  }
  at = end;
  const std::string_view word = text_.substr(start, end - start);
  if (word.empty() || (bits >= 0x80 && FirstStrayByte(word) < word.size())) {
    const std::size_t stray = start + FirstStrayByte(word);
    const std::size_t size = FirstCharacter(text_.substr(stray)).size;
    return ErrorAt(stray, size == 0 || text_[stray] == '\0'
                              ? "this is not UTF-8 text; save the file as UTF-8"
                              : Cat("unexpected character ", htn::Cite(text_.substr(stray, size))));
  }
  if (word.size() > kMaxNameBytes) return ErrorAt(start, TooLong(word));
  items_.push_back({static_cast<std::uint32_t>(start), static_cast<std::uint32_t>(word.size()), 1,
                    Intern(word, hash)});
  return true;
}

std::size_t Source::SlotOf(std::string_view word, std::uint64_t hash) const {
  std::size_t slot = hash >> (64 - slot_bits_);
  for (; slots_[slot] != kList; slot = (slot + 1) & (slots_.size() - 1)) {
    const Spelling& known = spellings_[slots_[slot]];
    if (known.hash == hash && (known.word == word || EqualIgnoringCase(known.word, word))) break;
  }
  return slot;
}

Symbol Source::Intern(std::string_view word, std::uint64_t hash) {
  Symbol& slot = slots_[SlotOf(word, hash)];
  if (slot != kList) return slot;
  const Symbol added = slot = spellings_.size();
  spellings_.push_back({word, hash});
  if (2 * spellings_.size() > slots_.size()) {
    slots_.assign(std::size_t{1} << (slot_bits_ += 2), kList);
    for (Symbol symbol = 1; symbol <= added; ++symbol) {
      slots_[SlotOf(spellings_[symbol].word, spellings_[symbol].hash)] = symbol;
    }
  }
  return added;
}

Symbol Source::Find(std::string_view word) const { return slots_[SlotOf(word, HashOf(word))]; }

std::string Source::Cite(const Item& item) const { return htn::Cite(TextOf(item)); }

Location Source::Locate(const Item& item) {
  if (locations_.empty()) {
    locations_.reserve(items_.size());
    Location location{0, 1, 1};
    std::size_t from = Start(text_);
    for (const Item& each : items_) {
      location = Advance(text_, location, std::exchange(from, each.offset), each.offset);
      locations_.push_back(location);
    }
  }
  return locations_[&item - items_.data()];
}

bool Source::ErrorAt(std::size_t offset, std::string message) {
  reporter_.Error(Advance(text_, {0, 1, 1}, Start(text_), offset), std::move(message));
  return false;
}

bool Source::Error(const Item& item, std::string message) {
  reporter_.Error(Locate(item), std::move(message));
  return false;
}

bool Source::Mismatch(const Item& item, std::string_view expected) {
  return !reporter_.full() && Error(item, Cat("expected ", expected, ", but found ", Cite(item)));
}

}  // namespace htn::hddl
