// Finds plans. A planner is one search's memory, reused from plan to plan so that planning
// allocates nothing. It may move between threads, but only one may use it at a time.
//
//   const std::shared_ptr<const Program> program = Compile(loaded.domain);
//   Planner planner;
//   if (absl::Status status = planner.Load(program, problem.world); !status.ok()) return status;
//   const Result& result = planner.Plan(AgentOf(problem), {.objective = problem.objective});
//
// The same program, world, agent and options give the same result, however the search is sliced and
// whatever the cache holds. htn/domain.h describes the lists of words.
#pragma once

#include <bit>
#include <chrono>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "htn/domain.h"
#include "htn/problem.h"
#include "htn/value.h"

namespace htn {

class Program;  // Immutable, and safe to share between threads.

// Cannot fail: loading has enforced every limit. The program keeps the domain alive.
std::shared_ptr<const Program> Compile(std::shared_ptr<const Domain> domain);

const Domain& DomainOf(const Program& program);

struct Explanation;  // In htn/answer.h.
class ReadSet;       // These two are internal.
struct RunningPlan;

// Remembers requests and costly subtasks by (program, calls, options, state signature). Safe to
// share between threads and programs. Pass it to a planner in `Options::cache`.
//
// Keys are compared whole. A new entry is on probation until its first hit, and those on probation
// are evicted first, so a stream of requests that never repeat cannot push out the ones that do.
class PlanCache {
 public:
  struct Stats {
    std::int64_t hits = 0;  // Of whole requests. All but the last two only grow.
    std::int64_t misses = 0;
    std::int64_t subtask_hits = 0;
    std::int64_t subtask_misses = 0;
    std::int64_t evictions = 0;
    std::int64_t entries = 0;
    std::int64_t bytes = 0;
  };

  explicit PlanCache(std::int64_t max_bytes);
  ~PlanCache();

  Stats stats() const;

  // The rest is for planners.

  enum class Kind : std::uint8_t { kRequest, kSubtask, kAbbreviation };

  bool Find(Words key, std::vector<Word>& value, Kind kind = Kind::kRequest);
  void Insert(Words key, Words value, Kind kind = Kind::kRequest);

  // A number that stands for `words`, and for nothing else in any cache, so that many keys can
  // share a long part. Once evicted, the same words get a new number.
  Word Abbreviate(Words words);

 private:
  class Shard;
  std::unique_ptr<Shard[]> shards_;
};

// How far an agent has got with its running plan.
struct Progress {
  // What has become of the first unfinished step. `kBroken` is for one that ended because its
  // `while` broke or its object went. That is the world changing, and no failure.
  enum class Next : std::uint8_t { kWaiting, kUnderWay, kFailed, kBroken };

  static constexpr int kReach = 64;  // The later steps that the bits below can tell of.

  int finished = 0;  // Steps that have succeeded, from the first.
  Next next = Next::kWaiting;
  // A team's steps run at once. Bit i says that step `finished + 1 + i` has succeeded too,
  std::uint64_t early = 0;
  std::uint64_t under_way = 0;  // or that it has started, and not succeeded.
  // It was a later step that failed or broke, before the first unfinished one had started.
  bool next_is_untouched = false;

  bool Has(std::int64_t step) const { return step < finished || HasBit(early, step); }
  bool IsUnderWay(std::int64_t step) const {
    return step == finished ? next == Next::kUnderWay : HasBit(under_way, step);
  }
  bool HasStarted(std::int64_t step) const {
    return step == finished ? next != Next::kWaiting && !next_is_untouched
                            : step < finished || HasBit(early | under_way, step);
  }
  bool has_ended() const { return next >= Next::kFailed; }
  // The positions after the last step that has succeeded, and after the last that has started.
  int past_finished() const { return early != 0 ? PastBits(early) : finished; }
  int past_started() const {
    return (early | under_way) != 0 ? PastBits(early | under_way)
                                    : finished + (HasStarted(finished) ? 1 : 0);
  }

  friend bool operator==(const Progress&, const Progress&) = default;

 private:
  bool HasBit(std::uint64_t bits, std::int64_t step) const {
    const std::int64_t bit = step - finished - 1;
    return bit >= 0 && bit < kReach && (bits >> bit & 1) != 0;
  }
  int PastBits(std::uint64_t bits) const {
    return finished + 1 + static_cast<int>(std::bit_width(bits));
  }
};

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
  enum class Review : std::uint8_t { kAll, kApplies, kIsBest } review = Review::kAll;
  // With `running`: a plan's first step must also meet its `while`, as a runner would ask of it.
  bool first_step_needs_while = false;
  // Look for this many different plans; see `Result::more_plans`. Never served from the cache.
  int plans = 1;
};

struct Agent {
  Words values;
  Words facts;                     // Of `state` tables and `sensed` variables.
  Words calls;                     // The tasks to plan, unless there is a script.
  const Script* script = nullptr;  // See `Problem::script`.
  std::uint64_t seed = 0;
  // These count only with `Options::running`.
  const RunningPlan* running = nullptr;  // Null if it has none yet.
  Progress progress;
  bool repeat = false;  // Plan the tasks afresh whenever the plan is finished.
  Words bars;           // Calls of actions that count as inapplicable, having failed of late.
  std::chrono::nanoseconds time{0};  // On the game's clock, for cooldowns.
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
  // For each `alongside` action: the position of its method's first step, the position after its
  // last, and its call. The second is -1 if the method goes on past a `pause`.
  Words alongside;
  Words holds;  // For each held entry: that second position, its variable's position, its keys.
  // The plans after the first. Each has only an outcome, steps, tasks left, waits, a value and the
  // two lists above.
  const std::vector<Result>* more_plans = nullptr;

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

  // Memory held for reuse, so that a pool can drop a planner that one large search has grown.
  std::int64_t bytes() const;

 private:
  friend class Cooperation;

  std::unique_ptr<Search> search_;
};

}  // namespace htn
