// Words written back as text that the language can read.
#pragma once

#include <string>
#include <vector>

#include "htn/domain.h"
#include "htn/problem.h"

namespace htn {

std::string SpellType(const Domain& domain, Type type);

// `3`, `0.5`, `true`, `vec3(1, 0, 2)`, `calm`, `orc`, `"orc-7"`, `null`. A float takes its shortest
// exact form. An object without an id is `#n`. `value` points at `type.width()` words.
std::string SpellValue(const Domain& domain, const Objects& objects, Type type, const Word* value);

// `move(a, b)`, `reload` or `pause`, for the call that starts at `call`.
std::string SpellCall(const Domain& domain, const Objects& objects, const Word* call);

// `sees[orc, wall]` or `ammo`, for the variable's position at `entry` and the keys after it.
std::string SpellEntry(const Domain& domain, const Objects& objects, const Word* entry);

// The words in a call of `callee`, its own number included.
int CallSize(const Domain& domain, Word callee);

// "file:line:column".
std::string SpellLocation(const Domain& domain, Location location);

}  // namespace htn
