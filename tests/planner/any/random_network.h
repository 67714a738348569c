// Small random HDDL problems with recursion of every kind, and an exact way to decide them.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>

#include "htn/problem.h"

namespace htn::any {

struct Texts {
  std::string domain;
  std::string problem;
};

struct Flavor {
  bool costs = false;  // Also gives tasks more methods and more left recursion.
};

Texts RandomNetwork(std::uint64_t seed, Flavor flavor = {});

inline constexpr double kNoPlan = std::numeric_limits<double>::infinity();

// The cost of the cheapest plan, by the least fixed point of "this call leads from that state to
// those, at these costs", on the reference's evaluator. Empty if that takes too long.
std::optional<double> LeastCost(const Domain& domain, const Problem& problem);
// Likewise, but stops at the first plan.
std::optional<bool> HasPlan(const Domain& domain, const Problem& problem);

}  // namespace htn::any
