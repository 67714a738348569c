// Hashes of the states along the search's current path, relative to its first state.
//
// A state's hash is a sum over its entries, so one write changes it in constant time. Writes do not
// pay for that as they happen: hashing catches up with the trail on demand, and marks the entries
// that it has seen. A write that replaces one after backtracking lacks the mark.
//
// The dropped methods that the path has resumed count as state, since each resumes only once.
#pragma once

#include <cstdint>
#include <vector>

#include "planner/base/hash128.h"

namespace htn {

class Machine;

class StateHash {
 public:
  Hash128 Current(Machine& machine);
  // The state when the trail held `size` writes. Valid after `Current`, until the next write.
  Hash128 Earlier(const Machine& machine, std::int64_t size) const;

  std::int64_t bytes() const { return after_.capacity() * sizeof(Hash128); }

 private:
  std::vector<Hash128> after_;  // By position on the trail.
};

}  // namespace htn
