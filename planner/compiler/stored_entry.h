// Finds, in a loop's condition, an entry of a sparse table that must differ from the table's
// default for the condition to hold. It looks through `not`, `and`, `or`, comparisons and derived
// values.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "planner/compiler/unit.h"

namespace htn {

// "Known" is said of what the loop does not change, and cannot fail.
struct StoredEntry {
  struct Part {
    const Expression* expression = nullptr;
    int depth = 0;  // How many of `calls` it lies inside.
  };
  struct Call {
    const Expression* expression = nullptr;  // Of a derived value.
    std::vector<int> known_arguments;        // The others are variables of loops.
  };
  // A comparison of the entry with a known bound that is not constant. The condition needs it to be
  // `wanted`, so the loop can be narrowed whenever with the default it is not.
  struct Test {
    Op op = Op::kEqual;
    bool is_reversed = false;  // The bound is on the left.
    bool wanted = true;
    Word initial = 0;  // The default, in the type of the bound.
    Part bound;
  };

  std::vector<Call> calls;  // Each lies inside the one before.
  Part entry;
  int position = 0;             // Of the key that is the loop's variable.
  std::vector<int> known_keys;  // At least one. The others are variables of loops.
  std::optional<Test> test;
  bool is_whole_condition = false;  // The condition says no more than that the entry differs.
};

// `unbound` are the locals of later loops.
std::optional<StoredEntry> FindStoredEntry(const Expression& condition, int local,
                                           std::span<const int> unbound,
                                           const Environment& environment, const Unit& unit);

}  // namespace htn
