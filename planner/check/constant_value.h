// Works out constants on loading, so that one outside its range is refused before any request.
#pragma once

#include <optional>

#include "htn/domain.h"

namespace htn {

// The value of arithmetic on constants alone.
std::optional<double> ConstantValue(const Expression& expression);

}  // namespace htn
