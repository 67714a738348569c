// Remembers requests and costly subtasks by (program, calls, options, state signature). Safe to
// share between threads and programs. Pass it to a planner in `Options::cache`.
//
// Keys are compared whole. A new entry is on probation until its first hit, and those on probation
// are evicted first, so a stream of requests that never repeat cannot push out the ones that do.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "htn/value.h"

namespace htn {

class PlanCache {
 public:
  struct Stats {
    std::int64_t hits = 0;  // Of whole requests. All but the last two only grow.
    std::int64_t misses = 0;
    std::int64_t subtask_hits = 0;
    std::int64_t subtask_misses = 0;
    std::int64_t evictions = 0;
    std::int64_t entries = 0;
    std::int64_t bytes = 0;
  };

  explicit PlanCache(std::int64_t max_bytes);
  ~PlanCache();

  Stats stats() const;

  // The rest is for planners.

  enum class Kind : std::uint8_t { kRequest, kSubtask, kAbbreviation };

  bool Find(Words key, std::vector<Word>& value, Kind kind = Kind::kRequest);
  void Insert(Words key, Words value, Kind kind = Kind::kRequest);

  // A number that stands for `words`, and for nothing else in any cache, so that many keys can
  // share a long part. Once evicted, the same words get a new number.
  Word Abbreviate(Words words);

 private:
  class Shard;
  std::unique_ptr<Shard[]> shards_;
};

}  // namespace htn
