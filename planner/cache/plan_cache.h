// Remembers results by (program, task calls, options, state signature). Safe to share between
// threads and programs. Pass it to a planner in `Options::cache`.
#pragma once

#include <cstdint>
#include <memory>

namespace htn {

class PlanCache {
 public:
  struct Stats {
    std::int64_t hits = 0;  // These three only grow.
    std::int64_t misses = 0;
    std::int64_t evictions = 0;
    std::int64_t entries = 0;
    std::int64_t bytes = 0;
  };

  explicit PlanCache(std::int64_t max_bytes);
  ~PlanCache();

  Stats stats() const;

 private:
  struct Shard;
  std::unique_ptr<Shard[]> shards_;
};

}  // namespace htn
