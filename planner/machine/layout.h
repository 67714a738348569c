// Where a domain's variables live. A machine's memory is one array of words, indexed by slot:
//
//   registers  below 0   the code's constants and temporaries
//   scalars    from 0    the agent's values, then the world's plain variables
//   controls             bookkeeping that backtracking restores along with the state
//   geometry             type ranges, table origins and strides: these depend on the objects
//   tables               dense tables
//   heap                 frames and lists; it shrinks only on backtracking
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "htn/domain.h"

namespace htn {

using Slot = std::int32_t;

// An entry's key is the sum of its variable's keys, each times its stride.
struct Storage {
  enum class Form : std::uint8_t {
    kScalar,  // The value starts at `slot`.
    kDense,   // An entry starts at its key plus the origin, which is in `slot`.
    kSparse,  // Word i of an entry is under its key in sparse table `slot + i`.
  };

  Form form = Form::kScalar;
  Slot slot = 0;
  Slot strides = 0;  // The first of one slot for each key.
  // Dense tables have at most one object key, which varies slowest, so their strides are fixed.
  std::vector<int> dense_strides;
  std::optional<int> object_key;
  int row_size = 0;  // Words for each value of `object_key`, or in all if there is none.
};

enum class Control : std::uint8_t {
  kSparseWrites,  // The length of the sparse tables' log.
  kValue,         // Of the plan so far, under an optimising objective.
  kChance,
  kEffort,
  kVisits,   // Tasks on the optimiser's path.
  kAttempt,  // The latest traced attempt that still stands.
  kRecord,   // How far the recorder has got.
  kResumed,  // A bit for each dropped method that the search's path has resumed.
  kSeed,     // For a script, which has no place in an agenda.
  kCount,
};

struct Layout {
  explicit Layout(const Domain& domain);

  Slot control(Control which) const { return scalar_count + static_cast<Slot>(which); }
  // An object type's members are the numbers after the first of these slots, up to the second.
  Slot before_first(int object_type) const { return type_ranges + 2 * object_type; }
  Slot last(int object_type) const { return before_first(object_type) + 1; }

  std::vector<Storage> variables;
  Slot value_count = 0;
  Slot scalar_count = 0;
  Slot type_ranges = 0;
  Slot tables = 0;
  int sparse_table_count = 0;
};

}  // namespace htn
