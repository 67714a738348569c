// The objects that a domain names itself, among a request's.
#pragma once

#include "absl/status/status.h"
#include "htn/domain.h"
#include "htn/problem.h"

namespace htn {

// For objects given by number, with no negative count. INVALID_ARGUMENT unless each type counts its
// constants, and lists them first if it lists ids at all.
absl::Status CheckConstants(const Domain& domain, const Objects& objects);

}  // namespace htn
