// Checked domain to program.
#pragma once

#include <memory>

#include "planner/language/domain.h"

namespace htn {

class Program;  // Immutable, and safe to share between threads.

// Cannot fail: loading has enforced every limit. The program keeps the domain alive.
std::shared_ptr<const Program> Compile(std::shared_ptr<const Domain> domain);

const Domain& DomainOf(const Program& program);

}  // namespace htn
