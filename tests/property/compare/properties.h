// What must be true of the real planner's reply. Each function names the property that is broken,
// or returns an empty text.
#pragma once

#include <string_view>

#include "tests/property/compare/reply.h"
#include "tests/property/generate/random.h"

namespace htn::property {

// `solution` is the reference's for the same problem, and it did not give up.
std::string_view CheckAgainstReference(const Domain& domain, const Problem& problem,
                                       const reference::Solution& solution, const Reply& reply);

// The tasks left, spelled and read back as a later request's `plan`, are the same calls.
// `document` is what `problem` was read from.
std::string_view CheckTasksLeft(const Domain& domain, const Problem& problem, Node document,
                                const Reply& reply);

// The waits order exactly the steps that conflict, and any order that they allow works.
std::string_view CheckWaits(const Domain& domain, const Problem& problem,
                            const reference::Solution& solution, const Reply& reply,
                            Random& random);

// The actions that the explanation marks as chosen are the plan's steps.
std::string_view CheckExplanation(const Domain& domain, const Objects& objects,
                                  const Result& result);

}  // namespace htn::property
