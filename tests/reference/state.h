// The reference planner's state: one ordered map, copied whenever it changes.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "htn/domain.h"
#include "htn/problem.h"

namespace htn::reference {

using Value = std::array<Word, 3>;           // Only a vec3 uses the last two words.
using Entry = absl::InlinedVector<Word, 4>;  // A variable's position, then its keys.

struct Fact {
  Entry entry;
  Value value{};
};

std::vector<Fact> SplitFacts(const Domain& domain, Words facts);

// The values of an enum or object type, in the order that loops take them.
std::vector<Word> MembersOf(const Domain& domain, const Objects& objects, Type type);

class State {
 public:
  // The problem's first state. The domain must outlive it.
  State(const Domain& domain, const Problem& problem);

  // Empty for a sensed entry that the problem lacks.
  std::optional<Value> Get(const Entry& entry) const;
  void Set(const Entry& entry, const Value& value);

  bool operator==(const State&) const = default;

 private:
  const Domain* domain_;
  // Leaves out entries that hold their variable's initial value, so equal states have equal maps.
  std::map<Entry, Value> entries_;
};

}  // namespace htn::reference
