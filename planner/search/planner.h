// Finds plans. A planner is one search's memory, reused from plan to plan so that planning
// allocates nothing. It may move between threads, but only one may use it at a time.
//
//   Planner planner;
//   if (absl::Status status = planner.Load(program, problem.world); !status.ok()) return status;
//   const Result& result = planner.Plan(AgentOf(problem), {.objective = problem.objective});
//
// The same program, world, agent and options give the same result, however the search is sliced and
// whatever the cache holds.
#pragma once

#include <cstdint>
#include <memory>

#include "absl/status/status.h"
#include "planner/compiler/compiler.h"
#include "planner/search/request.h"

namespace htn {

class Search;

class Planner {
 public:
  Planner();
  Planner(Planner&&) noexcept;
  Planner& operator=(Planner&&) noexcept;
  ~Planner();

  // Sets the program and the world for any number of agents. `world` must outlive their searches.
  // Every word is validated: INVALID_ARGUMENT names a bad fact, or a limit that the world exceeds.
  absl::Status Load(const std::shared_ptr<const Program>& program, const World& world);

  // Searches to the end. Every word of the agent and the goal is validated, and a bad one gives
  // `Outcome::kError`.
  const Result& Plan(const Agent& agent, const Options& options);

  // The same search in slices, for deadlines and fair scheduling. `Start` drops any search under
  // way; the words that its arguments point to must outlive the search. `Advance` runs for about
  // `steps` search steps, and returns true once `result` is ready.
  void Start(const Agent& agent, const Options& options);
  bool Advance(std::int64_t steps);
  // Ends the search now, as if its budget had run out.
  void Stop();
  const Result& result() const;

  // Changes entries of the loaded world, in time proportional to the facts. On INVALID_ARGUMENT
  // nothing has changed. The cache is not used again until the next `Load`, which loads afresh.
  absl::Status ChangeWorld(Words facts);
  // The loaded world's value for the variable at `entry` and the keys after it, which must be
  // valid.
  void ReadWorld(const Word* entry, Word* value);

  // For carrying out `step`, one call of an action, in the agent's present state. The agent's tasks
  // are ignored. Either can also end in `kNeedsFacts`, `kError` or `kBudgetExhausted`.

  // `kFound` if the action's `while` holds, and then `value` is its timeout in seconds or infinity.
  // Otherwise `kNoPlan`.
  const Result& Watch(const Agent& agent, Words step);
  // Works out the action's `effect`, without its `when` or `expect`, and changes nothing. `kFound`,
  // and then `effects` are facts for the caller to apply, to the agent or to the world.
  const Result& Perform(const Agent& agent, Words step, Words& effects);

  // Memory held for reuse, so that a pool can drop a planner that one large search has grown.
  std::int64_t bytes() const;

 private:
  friend class Cooperation;

  std::unique_ptr<Search> search_;
};

}  // namespace htn
