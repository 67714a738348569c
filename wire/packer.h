// Packing words a few at a time, while they are still in the nearest cache.
#pragma once

#include <cstddef>
#include <vector>

#include "wire/words.h"

namespace htn::wire {

// A `Packer` for a list of words from each agent, and the lists' sizes.
class ListPacker {
 public:
  void Reserve(std::size_t lists);  // Short ones.
  void Add(Words list) {
    latest_sizes_.push_back(std::ssize(list));
    if (list.size() > kFewWords || latest_sizes_.size() + latest_words_.size() > kPackedAtOnce) {
      return AddWords(list);
    }
    for (const Word word : list) latest_words_.push_back(word);
  }
  void Add(const ListPacker& later);

  std::size_t word_count() const { return words_.packed().size() + latest_words_.size(); }
  Packer sizes() const { return sizes_.With(latest_sizes_); }
  Packer words() const { return words_.With(latest_words_); }

 private:
  static constexpr std::size_t kFewWords = 8;  // Too few for a call of `memmove` to pay.

  void AddWords(Words list);
  void PackLatest();

  Packer sizes_;
  Packer words_;
  std::vector<Word> latest_sizes_;
  std::vector<Word> latest_words_;
};

}  // namespace htn::wire
