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

  // Writes the ranked rows of `width` words to `out`, the highest score last, ties in
  // reverse order. Returns the number of words.
  std::int64_t WriteRanked(int width, Word* out) {
    const auto before = [](const Ranked& a, const Ranked& b) {
      return a.score != b.score ? a.score > b.score : a.start < b.start;
    };
    const std::int64_t count = std::ssize(ranks_);
    std::sort(ranks_.begin(), ranks_.end(), before);
    for (std::int64_t i = count - 1; i >= 0; --i) {
      for (int j = 0; j < width; ++j) *out++ = words_[ranks_[i].start + j];
    }
    return count * width;
  }

  // Writes each ranked row after its score, in the order in which they came.
  std::int64_t WriteScored(int width, Word* out) const {
    for (const Ranked& row : ranks_) {
      *out++ = row.score;
      for (int i = 0; i < width; ++i) *out++ = words_[row.start + i];
    }
    return std::ssize(ranks_) * (width + 1);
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
