// The world as agents' plans will leave it, laid over a planner's real one.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "planner/search/plan_parts.h"
#include "planner/search/search.h"

namespace htn {

class Promises {
 public:
  void Begin(Search& search, std::size_t agent_count);

  // Counts the plan's unfinished steps, after all that are counted already.
  void Add(std::size_t agent, const RunningPlan& plan, Progress progress);
  // Counts only the bools that the plan has yet to set or to clear, all as set.
  void Hold(std::size_t agent, const RunningPlan& plan, Progress progress);
  void Withdraw(std::size_t agent);
  // Gives the planner its real world back.
  void End();

  std::int64_t bytes() const;

 private:
  struct Promise {
    bool stands;
    bool adds;
    Word before;
    Word after;
  };
  struct Entry {  // One word of the world.
    PlannedWrite::Key word;
    Word real;
    Word supposed;
    std::vector<Promise> promises;
    bool only_adds = true;
  };
  struct Reference {
    std::size_t entry;
    std::size_t promise;
  };

  static PlannedWrite AsWrite(const Entry& entry, const Promise& promise);
  void Count(std::size_t agent, const PlannedWrite& write);
  void Suppose(Entry& entry, Word value);

  Search* search_ = nullptr;
  std::vector<Entry> entries_;
  absl::flat_hash_map<PlannedWrite::Key, std::size_t> positions_;
  std::vector<std::vector<Reference>> by_agent_;
  std::size_t promise_count_ = 0;
};

}  // namespace htn
