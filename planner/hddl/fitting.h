// A domain's types are fixed when it is read, and so is the type of each object that it names. A
// problem may need others: it may give one object two types, or give an object that the domain
// only uses a type that its uses did not suggest.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "htn/domain.h"

namespace htn::hddl {

// The text of the HDDL domain with those objects as further constants, and everything else in its
// place. Nothing if the problem has none, or cannot be read that far.
std::optional<std::string> FitDomain(const Domain& domain, std::string_view problem);

}  // namespace htn::hddl
