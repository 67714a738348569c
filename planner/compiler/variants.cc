#include "planner/compiler/variants.h"

#include "planner/compiler/program.h"

namespace htn {

Variants VariantsFor(const Program& program, const Options& options, SearchLength length) {
  const bool is_watched = options.explain || options.running || options.plans > 1;
  // The solver for HDDL runs no code.
  if (program.domain().hddl && options.objective == Objective::kAny && !is_watched) return 0;

  const auto search = [&](Features features) {
    const Variants at_first = VariantOf(WithObjective(features, options.objective));
    features.valued = length == SearchLength::kLong;
    return at_first | VariantOf(WithObjective(features, options.objective));
  };
  Variants variants = search(
      {.recorded = options.running || options.decompose || program.analysis().needs_record()});
  if (options.explain) variants |= search({.traced = true});
  // A running plan is reviewed as under `first`, and a tick's search may be long.
  if (options.running) {
    variants |= VariantOf({.recorded = true}) | VariantOf({.valued = true, .recorded = true});
  }
  if (program.analysis().has_teams) variants |= VariantOf({.observed = true});
  return variants;
}

}  // namespace htn
