// The terms of expressions once their derived values are written out, with a few more for each call
// and definition. Compiling takes time and memory in proportion, however short the text.
#pragma once

#include <cstdint>
#include <vector>

#include "htn/domain.h"
#include "htn/problem.h"

namespace htn {

std::int64_t ExpandedSize(const Domain& domain, const Script& script);
std::int64_t ExpandedSize(const Domain& domain, const std::vector<Expression>& conditions);
std::int64_t ExpandedSize(const Domain& domain, const Action& action);
std::int64_t ExpandedSize(const Domain& domain, const Method& method);
// Of all definitions together. It takes time in proportion to the domain as written, and to the
// conditions that `alongside` copies.
std::int64_t ExpandedSize(const Domain& domain);

}  // namespace htn
