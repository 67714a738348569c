// What a search is given and what it returns. domain.h describes the lists of words.
#pragma once

#include <cstdint>
#include <string_view>

#include "planner/language/problem.h"
#include "planner/language/value.h"
#include "planner/search/explanation.h"

namespace htn {

class PlanCache;

// Reaching any of these ends a search as `Outcome::kBudgetExhausted`. All must be positive.
struct Budget {
  std::int64_t steps = 20'000'000;  // Search steps: instructions run, 1 to 3 ns each.
  std::int64_t depth = 100'000;     // Recursive tasks begun and unfinished at one time.
  std::int64_t bytes = 256 << 20;   // The search's stacks and tables.
};

struct Options {
  Objective objective = Objective::kFirst;
  Words goal;  // Facts that must hold after the last step.
  Budget budget;
  bool explain = false;        // Also fill `Result::explanation`. Never served from the cache.
  PlanCache* cache = nullptr;  // Null plans without one.
  // For batches: leave the cache alone while recent plans cost less than looking them up.
  bool cache_only_if_it_pays = false;
};

struct Agent {
  Words values;
  Words facts;                     // Of `state` tables and `sensed` variables.
  Words calls;                     // The tasks to plan, unless there is a script.
  const Script* script = nullptr;  // See `Problem::script`.
  std::uint64_t seed = 0;
};

inline Agent AgentOf(const Problem& problem) {
  return {problem.values, problem.facts, problem.calls, problem.script.get(), problem.seed};
}

enum class Outcome : std::uint8_t { kFound, kNoPlan, kNeedsFacts, kBudgetExhausted, kError };

// Views into the planner, valid until its next `Load` or `Start`.
struct Result {
  Outcome outcome = Outcome::kNoPlan;
  bool cached = false;      // Served from the cache.
  bool proven_best = true;  // False if an optimising search found a plan but then ran out.
  Words steps;              // Calls of actions.
  std::int64_t search_steps = 0;
  Words tasks_left;  // Calls: what follows a `pause`.
  // Only if a step has `by`. For each step: how many earlier steps it waits for, then their
  // positions, ascending.
  Words waits;
  Words missing;     // Needs facts. For each sensed entry: its variable's position and its keys.
  double value = 0;  // Under an optimising objective: the total cost, chance or expected utility.
  std::string_view message;  // The cause and place of an error, or the budget that ran out.
  const Explanation* explanation = nullptr;
};

}  // namespace htn
