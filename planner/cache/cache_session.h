// One planner's dealings with a cache: it builds the key of the request in hand, and decides
// whether looking it up is worth the time.
//
// The key holds the state's signature: only what the requested tasks can read or need for the
// ancestor rule, with each number that they only compare reduced to the interval that it lies in.
// Two states with one signature run the same instructions, so a hit is what the search would
// return, step count included.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "htn/planner.h"
#include "planner/compiler/program.h"

namespace htn {

class CacheSession {
 public:
  struct Request {
    const Program* program = nullptr;
    const World* world = nullptr;
    const Agent* agent = nullptr;
    const Options* options = nullptr;
  };

  // Call whenever the program or the world changes.
  void ForgetWorld() { world_numbers_.clear(); }

  // Whether to look up the next request, when the options leave that open.
  bool Pays() const { return credit_ >= 0; }
  // Call for each search that the cache did not spare.
  void Earn(std::int64_t search_steps) { credit_ = std::min(credit_ + search_steps, kMaxCredit); }

  // `scalars` are the machine's, with the agent loaded. A hit's views last until the next call.
  bool Find(const Request& request, Words calls, const Word* scalars, Result& result);
  // Stores the result of the request last looked up, unless a budget or an error ended it.
  void Store(PlanCache& cache, const Result& result);

  // The rest is for subtasks too.

  void AddSignature(const Request& request, const Footprint& footprint, const Word* scalars,
                    std::vector<Word>& key);
  // Returns what the look-up costs, in search steps. Making the key took `more` besides its words.
  std::int64_t PayToFind(Words key, std::int64_t more = 0);
  void PayToStore(Words value);
  void EarnBySparing(std::int64_t steps) { Earn(std::min(steps, kMaxCredit) * kCreditPerStep); }

 private:
  // A batch may spend this fraction of its search time on look-ups that miss, and all that hits
  // save. Credit is counted in those fractions of a search step.
  static constexpr std::int64_t kCreditPerStep = 80;
  static constexpr std::int64_t kMaxCredit = 100'000 * kCreditPerStep;

  std::vector<Word> key_;
  std::vector<Word> value_;
  absl::flat_hash_map<const Footprint*, Word> world_numbers_;
  std::int64_t credit_ = kMaxCredit / 10;
};

}  // namespace htn
