// Rows of words being collected for a list: bindings, or the calls of a `do`. Only expressions run
// between a list's first row and its end, so one collection serves a whole machine.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "htn/value.h"
#include "planner/model/comparison.h"

namespace htn {

class Rows {
 public:
  void Clear() {
    words_.clear();
    ranks_.clear();
  }
  void Append(Word word) { words_.push_back(word); }
  // Starts a row that is to be ordered by `score`.
  void Rank(Word score) { ranks_.push_back({score, size()}); }

  // Writes the first `limit` ranked rows of `width` words to `out`, the highest score last, ties in
  // reverse order. Returns the number of words.
  std::int64_t WriteRanked(int width, std::int64_t limit, Word* out) {
    const auto before = [](const Ranked& a, const Ranked& b) {
      return a.score != b.score ? a.score > b.score : a.start < b.start;
    };
    const std::int64_t count = std::min(limit, static_cast<std::int64_t>(ranks_.size()));
    if (count < static_cast<std::int64_t>(ranks_.size())) {
      std::partial_sort(ranks_.begin(), ranks_.begin() + count, ranks_.end(), before);
    } else {
      std::sort(ranks_.begin(), ranks_.end(), before);
    }
    for (std::int64_t i = count - 1; i >= 0; --i) {
      for (int j = 0; j < width; ++j) *out++ = words_[ranks_[i].start + j];
    }
    return count * width;
  }

  Words words() const { return words_; }
  std::int64_t size() const { return static_cast<std::int64_t>(words_.size()); }
  std::int64_t bytes() const {
    return words_.capacity() * sizeof(Word) + ranks_.capacity() * sizeof(Ranked);
  }

 private:
  struct Ranked {
    Word score;
    std::int64_t start;
  };

  std::vector<Word> words_;
  std::vector<Ranked> ranks_;
};

}  // namespace htn
