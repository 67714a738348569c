// Which variants of a program's code a search needs. Each set of `Features` is compiled apart, and
// only when first asked for, so a server may want to compile it and count its memory beforehand.
#pragma once

#include <cstdint>

#include "htn/planner.h"
#include "planner/machine/code.h"

namespace htn {

inline constexpr int kVariantCount = 32;

// A set of variants, with a bit for each number.
using Variants = std::uint32_t;

constexpr int VariantNumber(Features features) {
  return features.valued | features.utility << 1 | features.traced << 2 | features.observed << 3 |
         features.recorded << 4;
}

constexpr Features FeaturesOfVariant(int number) {
  const auto has = [number](int bit) { return (number >> bit & 1) != 0; };
  return {.valued = has(0),
          .utility = has(1),
          .traced = has(2),
          .observed = has(3),
          .recorded = has(4)};
}

constexpr Variants VariantOf(Features features) { return Variants{1} << VariantNumber(features); }

// `features`, and those that the objective needs. Under `first`, `features.valued` asks for a
// memory of failures, which takes the optimiser's code.
constexpr Features WithObjective(Features features, Objective objective) {
  features.valued = Optimizes(objective) || (features.valued && objective == Objective::kFirst);
  features.utility = objective == Objective::kBestUtility;
  return features;
}

// A long search may start to remember its failures.
enum class SearchLength : std::uint8_t { kShort, kLong };

// All that a search with these options may run.
Variants VariantsFor(const Program& program, const Options& options, SearchLength length);

}  // namespace htn
