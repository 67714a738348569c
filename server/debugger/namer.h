// Puts names back on a state and on calls, for the debugger's messages.
#pragma once

#include <initializer_list>
#include <string>

#include "htn/domain.h"
#include "htn/problem.h"
#include "htn/v1/debug.pb.h"
#include "planner/machine/type_ranges.h"

namespace htn::server {

using StateEntries = google::protobuf::RepeatedPtrField<v1::StateEntry>;
using FactLists = std::initializer_list<Words>;

// Lists must be well formed, and keys valid. A value or an argument need not be, since a stream
// keeps what the game gave it. The arguments must outlive this, and every object must have its id.
class Namer {
 public:
  Namer(const Domain& domain, const Objects& objects)
      : domain_(domain), objects_(objects), ranges_(domain, objects) {}

  // As `StateEntry.value`. The word 7, if it is none of its type's, is "invalid(7)".
  std::string Value(Type type, const Word* value) const;
  // "go(mine), dig".
  std::string Calls(Words calls) const;
  // `entry` is a variable's position and its keys.
  void Entry(const Word* entry, const Word* value, v1::StateEntry& out) const;

  // These three return false if there are more entries than a page can show, and stop there.
  bool AddFacts(Words facts, StateEntries& out) const;
  // As `TracePlanReply.state`.
  bool AddState(Words values, FactLists facts, StateEntries& out) const;
  bool AddChanges(Words writes, v1::TracePlanReply& out) const;  // From `RunningPlan::writes`.

  // Sets `objects`, `state`, `sensed` and `goal`, as `NamedProblem.request` has them.
  void SetProblem(Words values, FactLists facts, Words goal, v1::PlanRequest& out) const;

 private:
  bool Allows(Type type, const Word* value) const;
  std::string Call(Words call) const;
  void SetFact(Words fact, google::protobuf::Struct& out) const;

  const Domain& domain_;
  const Objects& objects_;
  const TypeRanges ranges_;
};

}  // namespace htn::server
