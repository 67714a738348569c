// Small random HDDL problems with recursion of every kind, and an exact way to decide them.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "htn/problem.h"

namespace htn::any {

struct Texts {
  std::string domain;
  std::string problem;
};

struct Flavor {
  bool costs = false;  // Also gives tasks more methods and more left recursion.
  bool partial_orders = false;
};

Texts RandomNetwork(std::uint64_t seed, Flavor flavor = {});

inline constexpr double kNoPlan = std::numeric_limits<double>::infinity();

// The cost of the cheapest plan, by the least fixed point of "this call leads from that state to
// those, at these costs", on the reference's evaluator. It tries every order of whole tasks. Empty
// if that takes too long.
std::optional<double> LeastCost(const Domain& domain, const Problem& problem);
// Likewise, but stops at the first plan.
std::optional<bool> HasPlan(const Domain& domain, const Problem& problem);

struct Sample {
  std::string plan;  // In the competition's format.
  double cost = 0;
  bool is_interleaved = false;
};

struct Samples {
  std::vector<Sample> plans;
  bool are_all = false;  // No plan of as few tasks and actions is missing.
};

// Some of the plans of few tasks and actions, among them those that interleave.
Samples SamplePlans(const Domain& domain, const Problem& problem);

}  // namespace htn::any
