// Small random HDDL problems with recursion of every kind, and an exact way to decide them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "htn/problem.h"

namespace htn::any {

struct Texts {
  std::string domain;
  std::string problem;
};

Texts RandomNetwork(std::uint64_t seed);

// Whether there is a plan, by the least fixed point of "this call leads from that state to those",
// on the reference's evaluator. Empty if that takes too long.
std::optional<bool> HasPlan(const Domain& domain, const Problem& problem);

}  // namespace htn::any
