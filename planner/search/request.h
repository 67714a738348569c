// What a search is given and what it returns. domain.h describes the lists of words.
#pragma once

#include <cstdint>
#include <string_view>

#include "planner/language/problem.h"
#include "planner/language/value.h"
#include "planner/program/read_set.h"
#include "planner/search/explanation.h"
#include "planner/search/running_plan.h"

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
  bool decompose = false;      // Also fill `Result::decomposition`. Never served from the cache.
  // For batches: leave the cache alone while recent plans cost less than looking them up.
  bool cache_only_if_it_pays = false;
  // The agent will carry its plan out and ask again: judge `Agent::running`, and fill
  // `Result::running` and `Result::reads`. Never served from the cache.
  bool running = false;
  // Which questions to ask of a running plan. A cooperative round asks them at different times; if
  // the plan does not apply, `kApplies` answers `kNoPlan` and nothing more.
  enum class Review : std::uint8_t { kAll, kApplies, kIsBest, kReplace } review = Review::kAll;
};

struct Agent {
  Words values;
  Words facts;                     // Of `state` tables and `sensed` variables.
  Words calls;                     // The tasks to plan, unless there is a script.
  const Script* script = nullptr;  // See `Problem::script`.
  std::uint64_t seed = 0;
  // These count only with `Options::running`. A plan from a client comes through `PlanTokens`.
  const RunningPlan* running = nullptr;  // Null if it has none yet.
  Progress progress;
  bool repeat = false;  // Plan the tasks afresh whenever the plan is finished.
};

inline Agent AgentOf(const Problem& problem) {
  return {problem.values, problem.facts, problem.calls, problem.script.get(), problem.seed};
}

enum class Outcome : std::uint8_t { kFound, kNoPlan, kNeedsFacts, kBudgetExhausted, kError, kKept };

// Why an agent with `Options::running` was given a new plan, or kept the one that it has.
enum class Reason : std::uint8_t {
  kNone,  // It had no plan.
  kOutdated,
  kOtherTasks,
  kStepFailed,
  kNoLongerApplies,
  kBetterChoice,
  kResumed,  // After a `pause`.
  kRepeated,
  kStalled,  // The last search found no plan.
  // With `Outcome::kKept`:
  kStillRight,
  kDone,  // Every step and task is finished.
};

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
  // The plan's tasks and actions in pre-order: each one's call, and for a task then its method's
  // position (0 for a tree) and its number of children.
  Words decomposition;

  // The rest is for `Options::running`.

  // Replaces the agent's running plan, and its progress starts again. Null if the agent is to go on
  // as it is: the plan is kept, facts are needed, or the request is invalid. Where the search
  // failed it is a stalled plan, and `steps` are its `on_abort` actions.
  const RunningPlan* running = nullptr;
  Reason reason = Reason::kNone;
  bool continues = false;  // The first step is the one under way, which is not to be restarted.
  // What this answer depended on, sensed values included. Until one of these changes or the agent
  // makes progress, asking again changes nothing.
  const ReadSet* reads = nullptr;
};

}  // namespace htn
