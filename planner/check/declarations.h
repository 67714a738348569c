// Reads what others need to know of a variable or a definition before any expression is checked.
#pragma once

#include <optional>

#include "planner/check/checker.h"
#include "planner/check/entries.h"
#include "planner/model/name_table.h"

namespace htn {

// `hp[Unit]: int = 100`.
std::optional<Variable> ReadVariable(Context& context, const Entry& entry);

// Fills the parameters from a key such as `fire(Enemy e)`. False if any is left out for an error.
bool ReadParameters(Context& context, const Entry& entry, Definition& definition, Names& names);

// Starts on a definition's body: enters its file, and makes its parameters visible.
void BeginBody(Context& context, const Entry& entry, Definition& definition);

// Applies one file's `defaults` section.
void ReadDefaults(const Node* section, Domain& domain, Reporter& reporter);

}  // namespace htn
