// Agents whose words lie end to end, as a game's would, so that timing them measures planning and
// not the heap.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <vector>

#include "htn/planner.h"

namespace htn::cli {

class AgentStore {
 public:
  // The problem's agent, pointing into this store.
  Agent Add(const Problem& problem) {
    if (problem.script != nullptr) scripts_.push_back(problem.script);
    return {Copy(problem.values), Copy(problem.facts), Copy(problem.calls), problem.script.get(),
            problem.seed};
  }

 private:
  static constexpr std::size_t kBlockWords = 1 << 20;

  Words Copy(Words words) {
    if (blocks_.empty() || blocks_.back().size() + words.size() > blocks_.back().capacity()) {
      blocks_.emplace_back().reserve(std::max(kBlockWords, words.size()));
    }
    std::vector<Word>& block = blocks_.back();
    block.insert(block.end(), words.begin(), words.end());
    return Words(block).last(words.size());
  }

  std::vector<std::vector<Word>> blocks_;  // None outgrows what it reserved, so no word moves.
  std::vector<std::shared_ptr<const Script>> scripts_;
};

}  // namespace htn::cli
