// What the domains of one match have in common: the types, objects and `world` variables that have
// the same names.
#pragma once

#include "absl/status/status.h"
#include "planner/live/domain_world.h"

namespace htn {

// INVALID_ARGUMENT, naming the declaration, unless the two declare all that they share alike.
absl::Status CheckAlike(const Domain& a, const Domain& b);
// Whether the functions below can take one variable from a domain to another that `CheckAlike` has
// not compared with it.
bool DeclaresAlike(const Domain& from, const Domain& to, Word variable);

// Turns a write to the world of `from` into the same write to that of `to`, whose domains are
// alike. Its word then lives in `word`. Returns false if `to` lacks the variable or an object.
bool ShareWrite(const DomainWorld& from, const DomainWorld& to, PlannedWrite& write,
                PlannedWrite::Key& word);

// The same for an entry, in place.
bool ShareEntry(const DomainWorld& from, const DomainWorld& to, ShortWords& entry);

}  // namespace htn
