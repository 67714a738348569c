// Lists of words, to and from the messages that carry them.
#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "htn/v1/batch.pb.h"
#include "wire/packer.h"
#include "wire/words.h"

namespace htn::wire {

inline void EncodeWords(Words words, v1::WordArray& array) {
  array.set_width(Pack(words, *array.mutable_data()));
}

inline void EncodeWords(Packer words, v1::WordArray& array) {
  array.set_width(words.packed().width);
  array.set_data(std::move(words).TakeBytes());
}

inline void EncodeLists(const WordLists& lists, std::size_t agent_count, v1::WordLists& message) {
  std::vector<Word> sizes(agent_count);
  for (std::size_t agent = 0; agent < agent_count; ++agent) sizes[agent] = std::ssize(lists[agent]);
  EncodeWords(sizes, *message.mutable_sizes());
  EncodeWords(lists.words, *message.mutable_words());
}

// Reads the arrays of one message. After a mistake it returns empty ones, and keeps the first.
class ArrayReader {
 public:
  explicit ArrayReader(std::size_t agent_count) : agent_count_(agent_count) {}

  PackedWords Array(const v1::WordArray& array, const char* field, const char* part = "") {
    const std::size_t width = array.width();
    const std::size_t size = array.data().size();
    if (size == 0) return {};
    if (width != 1 && width != 2 && width != 4 && width != 8) {
      Fail(field, part, ": the width is ", width, ", but must be 1, 2, 4 or 8");
    } else if (size % width != 0) {
      Fail(field, part, ": ", size, " bytes do not make whole words of width ", width);
    }
    return status_.ok() ? PackedWords{array.data(), static_cast<int>(width)} : PackedWords{};
  }

  // An array that is absent, or has `each` words for every agent.
  PackedWords PerAgent(const v1::WordArray& array, std::size_t each, const char* field,
                       const char* part = "") {
    const PackedWords words = Array(array, field, part);
    if (words.empty() || words.size() == agent_count_ * each) return words;
    Fail(field, part, ": has ", words.size(), " words, but ", agent_count_, " agents with ", each,
         " each need ", agent_count_ * each);
    return {};
  }

  PackedLists Lists(const v1::WordLists& message, const char* field) {
    std::vector<Word> sizes;
    PerAgent(message.sizes(), 1, field, ".sizes").Unpack(sizes);
    PackedLists lists{Array(message.words(), field, ".words"),
                      std::vector<std::size_t>(sizes.size())};
    const std::size_t total = lists.words.size();
    std::size_t end = 0;
    for (std::size_t agent = 0; agent < sizes.size(); ++agent) {
      if (static_cast<std::size_t>(sizes[agent]) > total - end) {
        Fail(field, ".sizes: agent ", agent, " has the size ", sizes[agent], ", but ", total - end,
             " words are left");
        return {};
      }
      lists.ends[agent] = end += sizes[agent];
    }
    if (end != total)
      Fail(field, ": the sizes add up to ", end, ", but there are ", total, " words");
    return lists;
  }

  void Lists(const v1::WordLists& message, const char* field, WordLists& lists) {
    PackedLists packed = Lists(message, field);
    packed.words.Unpack(lists.words);
    lists.ends = std::move(packed.ends);
  }

  const absl::Status& status() const { return status_; }

 private:
  template <typename... Parts>
  void Fail(const Parts&... parts) {
    status_.Update(absl::InvalidArgumentError(absl::StrCat(parts...)));
  }

  std::size_t agent_count_;
  absl::Status status_;
};

}  // namespace htn::wire
