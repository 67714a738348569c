// The world as agents' plans will leave it, laid over a search's real one.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "planner/search/plan_parts.h"

namespace htn {

class Search;

class Promises {
 public:
  explicit Promises(Search& search) : search_(search) {}

  const Domain& domain() const;

  void Begin(std::size_t agent_count);
  // Counts a write to the world, after all that are counted already.
  void Add(std::size_t agent, const PlannedWrite& write);
  // Makes a bool true until the end, whatever is promised.
  void Hold(Words word);
  // The agent's promises stop counting, but keep their places until it is known what becomes of
  // them.
  void Withdraw(std::size_t agent) { SetStanding(agent, false); }
  void Reinstate(std::size_t agent) { SetStanding(agent, true); }
  void Forget(std::size_t agent) { by_agent_[agent].clear(); }
  // Gives the search its real world back.
  void End();

  // What a word of the world really holds.
  Word Real(Words entry, int position) const;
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
    bool is_held = false;
    // Of a float that many add to: the sum of what stands, and what its rounding has left out.
    double sum = 0;
    double lost = 0;
  };
  struct Reference {
    std::size_t entry;
    std::size_t promise;
  };

  std::size_t PositionOf(Words word);
  Word Apply(const Entry& entry, const Promise& promise, Word value) const;
  bool IsSummed(const Entry& entry) const;
  static void AddToSum(Entry& entry, const Promise& promise, bool stands);
  void SetStanding(std::size_t agent, bool stands);
  void Suppose(Entry& entry, Word value);

  Search& search_;
  std::vector<Entry> entries_;
  absl::flat_hash_map<PlannedWrite::Key, std::size_t> positions_;
  std::vector<std::vector<Reference>> by_agent_;
  std::size_t promise_count_ = 0;
};

}  // namespace htn
