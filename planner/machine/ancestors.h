// The ancestor rule: a task is not expanded under an unfinished call of itself with the same
// arguments, begun in the same state.
//
// Each call that needs the rule leaves a record on the heap, linked to its nearest such ancestor's.
// A hash table mirrors one chain of records, and is brought in line with the caller's chain before
// each look-up, so neither returning nor backtracking has to touch it. The outermost call with
// given arguments is filed under those alone, so the state is hashed only once a call recurs.
// Amortised constant time at any depth.
#pragma once

#include <cstdint>
#include <vector>

#include "planner/base/hash128.h"

namespace htn {

class Machine;

class Ancestors {
 public:
  static constexpr int kRecordWords = 8;

  // Returns the slot of a new record under `parent` (0 for none), or 0 if the rule stops the call.
  // `in_lineage` adds the call to what `Lineage` returns for that record and those under it.
  std::int64_t Enter(Machine& machine, std::int64_t parent, Hash128 call, bool in_lineage,
                     bool in_tree);

  // A hash of the calls and first states in a chain of records.
  static Hash128 Lineage(const Word* memory, std::int64_t record);

  // The objective `any` loosens the rule outside trees: a call may have this many such ancestors.
  Word tolerance = 0;
  bool allows_loops = false;  // Outside trees, it stops only calls that are `in_lineage`.
  bool has_stopped = false;   // Set whenever the rule stops a call outside a tree.

 private:
  struct Entry {
    Hash128 key;
    Word serial;
    std::int64_t trail_size;
    int chain;
  };

  void Follow(const Word* memory, std::int64_t record);
  void Push(const Word* record);
  const Entry* Find(Hash128 key) const;
  int& Bucket(Hash128 key) { return buckets_[key.low & (buckets_.size() - 1)]; }

  std::vector<Entry> path_;  // The mirrored chain, outermost first.
  std::vector<int> buckets_ = std::vector<int>(256, -1);
  std::vector<const Word*> unmirrored_;
  Word serial_ = 0;
};

}  // namespace htn
