// The reference planner's state: one sorted list of facts, copied whenever it changes.
#pragma once

#include <array>
#include <memory>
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

  bool operator==(const Fact&) const = default;
};

std::vector<Fact> SplitFacts(const Domain& domain, Words facts);

// The values of an enum or object type, in the order that loops take them.
std::vector<Word> MembersOf(const Domain& domain, const Objects& objects, Type type);

// For each object type: its objects and its subtypes', in the order that loops take them.
using Roster = std::vector<std::vector<Word>>;

std::shared_ptr<const Roster> RosterOf(const Domain& domain, const Objects& objects);
std::vector<Word> MembersOf(const Domain& domain, const Roster& roster, Type type);

class State {
 public:
  // The domain's defaults. It lacks no sensed entry: one that is not set is zero.
  explicit State(const Domain& domain);
  // The problem's first state. The domain must outlive it.
  State(const Domain& domain, const Problem& problem);

  // Empty for a sensed entry that the problem lacks.
  std::optional<Value> Get(const Entry& entry) const;
  void Set(const Entry& entry, const Value& value);

  bool operator==(const State&) const = default;

 private:
  void SetFacts(Words facts);
  void SetValues(Words values);

  const Domain* domain_;
  bool lacks_sensed_ = false;
  // Leaves out entries that hold their variable's initial value, so equal states have equal lists.
  std::vector<Fact> facts_;
};

}  // namespace htn::reference
