// The reference planner: the language's definition of a plan, written as directly as possible. It
// shares nothing with the real planner but the checked domain and problem.
#pragma once

#include <cstdint>
#include <vector>

#include "htn/domain.h"
#include "htn/problem.h"
#include "tests/reference/coverage.h"
#include "tests/reference/state.h"

namespace htn::reference {

// Past either of these the reference gives up.
struct Limits {
  std::int64_t work = 20'000;  // Roughly, expressions evaluated.
  int depth = 400;             // Calls begun along one path; each takes room on the C++ stack.
};

enum class Ending : std::uint8_t { kFound, kNoPlan, kNeedsFacts, kError, kGaveUp };

struct Solution {
  Ending ending = Ending::kNoPlan;
  std::vector<Word> steps;  // Calls, as are the tasks left.
  std::vector<Word> tasks_left;
  double value = 0;  // Under an optimising objective.
  Entry missing;     // The first sensed entry read that the problem lacks.
  // An optimising search may prune a branch that holds an evaluation error. So under those
  // objectives an error only ends its branch and sets this, and the rest is the best of the others.
  bool met_error = false;
  bool backtracked = false;  // A step was performed that is not in the plan.
  Coverage coverage;
};

Solution Solve(const Domain& domain, const Problem& problem, const Limits& limits = {});

}  // namespace htn::reference
