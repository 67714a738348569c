// Facts that a remote planner has yet to be told. However long it stays away, the list grows only
// with the number of entries that have changed.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "planner/live/fact_store.h"

namespace htn::match {

class UnsentFacts {
 public:
  void Add(const Domain& domain, Words fact) {
    if (words.size() <= kShortWords) {
      for (const FactView earlier : FactList(domain, words)) {
        const Words entry = earlier.entry();
        if (entry.front() != fact.front() ||
            !std::equal(entry.begin(), entry.end(), fact.begin())) {
          continue;
        }
        std::ranges::copy(fact, words.begin() + (entry.data() - words.data()));
        return;
      }
    }
    Append(words, fact);
    if (words.size() <= most_words_) return;
    const FactStore latest(domain, words);
    words.assign(latest.facts().begin(), latest.facts().end());
    most_words_ = std::max(most_words_, 2 * words.size());
  }

  std::vector<Word> words;  // A long list may have an entry twice, and then the later fact wins.

 private:
  static constexpr std::size_t kShortWords = 16;

  std::size_t most_words_ = 4 * kShortWords;
};

}  // namespace htn::match
