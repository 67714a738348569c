// What a verifier asks of one method, or of a problem's initial network.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "htn/domain.h"

namespace htn::hddl {

// Each local that a plan gives a value: the owner's parameters, then the `with` variables that are
// arguments of subtasks.
std::vector<int> GivenLocals(const Definition& owner, const Method& method);

// A task with those locals as its parameters and no subtasks. It succeeds where the method's
// conditions hold for some values of its other variables.
Task MakeCheck(const Definition& owner, const Method& method, std::span<const int> given);

}  // namespace htn::hddl
