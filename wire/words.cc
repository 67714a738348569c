#include "wire/words.h"

#include <bit>
#include <cstdint>
#include <cstring>

namespace htn::wire {
namespace {

static_assert(std::endian::native == std::endian::little, "Packed words are copied as they lie.");

// Calls `visit` with a value of the signed integer type that is `width` bytes wide.
template <typename Visit>
void WithWidth(int width, Visit visit) {
  switch (width) {
    case 1:
      return visit(std::int8_t{});
    case 2:
      return visit(std::int16_t{});
    case 4:
      return visit(std::int32_t{});
    default:
      return visit(std::int64_t{});
  }
}

}  // namespace

void WordLists::SetNotEmpty(std::size_t agent, Words list) {
  if (ends.size() < agent) ends.resize(agent, words.size());
  words.insert(words.end(), list.begin(), list.end());
  ends.push_back(words.size());
}

void WordLists::Append(std::size_t first_agent, const WordLists& later) {
  if (later.words.empty()) return;
  ends.resize(first_agent, words.size());
  for (const std::size_t end : later.ends) ends.push_back(words.size() + end);
  words.insert(words.end(), later.words.begin(), later.words.end());
}

int NarrowestWidth(Words words) {
  // A word fits in n bits if none of its bits from the nth up differs from the one below it.
  std::uint64_t changes = 0;
  for (const std::uint64_t word : words) changes |= word ^ (word << 1);
  return changes >> 8 == 0 ? 1 : changes >> 16 == 0 ? 2 : changes >> 32 == 0 ? 4 : 8;
}

void AppendNarrowed(Words words, int width, std::string& bytes) {
  const std::size_t start = bytes.size();
  bytes.resize(start + words.size() * width);
  WithWidth(width, [&]<typename Narrow>(Narrow) {
    char* out = bytes.data() + start;
    for (const Word word : words) {
      const auto narrow = static_cast<Narrow>(word);
      std::memcpy(out, &narrow, sizeof narrow);
      out += sizeof narrow;
    }
  });
}

int Pack(Words words, std::string& bytes) {
  const int width = NarrowestWidth(words);
  bytes.clear();
  AppendNarrowed(words, width, bytes);
  return width;
}

void PackedWords::Unpack(std::size_t begin, std::size_t end, std::vector<Word>& words) const {
  words.resize(end - begin);
  WithWidth(width, [&]<typename Narrow>(Narrow) {
    const char* in = bytes.data() + begin * sizeof(Narrow);
    for (Word& word : words) {
      Narrow narrow = 0;
      std::memcpy(&narrow, in, sizeof narrow);
      word = Word{narrow};
      in += sizeof narrow;
    }
  });
}

void PackedLists::Unpack(std::size_t begin, std::size_t end, WordLists& lists) const {
  if (ends.empty() || begin == end) return lists.clear();
  const std::size_t first = begin == 0 ? 0 : ends[begin - 1];
  words.Unpack(first, ends[end - 1], lists.words);
  lists.ends.assign(ends.begin() + begin, ends.begin() + end);
  for (std::size_t& list_end : lists.ends) list_end -= first;
}

}  // namespace htn::wire
