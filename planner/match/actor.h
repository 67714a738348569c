// An agent as it carries its plan out.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "planner/base/prefetch.h"
#include "planner/live/live_agent.h"
#include "planner/match/bars.h"
#include "planner/match/match_domain.h"

namespace htn::match {

// A step that is under way.
struct Run {
  static constexpr int kDropped = -1;

  // Adds a tick's time. Returns whether the step has timed out.
  bool Age(Time more) {
    if (is_known) elapsed = std::min(elapsed + more, kForever);
    return is_known && elapsed >= timeout && timeout < kForever;
  }

  int position = kDropped;  // In the agent's plan.
  ShortList call;           // In the game's words.
  Word place = 0;           // For its action's draws.
  std::uint64_t number = 0;
  Time elapsed{0};
  Time timeout = kForever;
  bool is_known = false;  // The game has been told that it starts.
};

// An action alongside a method that is begun. One that is over stays, so as not to start again.
struct SideRun {
  enum class State : std::uint8_t { kWaiting, kUnderWay, kOver };

  Run run;
  State state = State::kWaiting;
};

// Which of an agent's sensed values are to be asked for again.
enum Stale : std::uint8_t {
  kStaleUsual = 1,  // Those without `every`.
  kStaleAll = 2,
  kStalePolled = 4,  // Those whose time has come since `Actor::polled_from`.
};

// What a tick needs of every actor comes first, in few cache lines.
struct alignas(64) Actor {
  enum class Life : std::uint8_t { kGone, kPresent, kLeaving };
  // What a remote planner has yet to be told.
  enum Unsent : std::uint8_t {
    kFacts = 1,
    kTasks = 2,
    kSensed = 4,
    kBars = 8,
    kProgress = 16,
    kAll = 32,
    kValues = 64,
    kPlan = 128
  };

  bool is_present() const { return life == Life::kPresent; }
  // NOLINTBEGIN(bugprone-unchecked-optional-access): only an actor that is gone has none.
  LiveAgent& live() { return *agent; }
  const LiveAgent& live() const { return *agent; }
  // NOLINTEND(bugprone-unchecked-optional-access)
  const RunningPlan& plan() const { return live().plan().running; }
  Progress progress() const { return live().plan().progress; }
  bool has_work() const { return has_steps() || !alongside.empty(); }
  bool has_steps() const {
    return !runs.empty() || (!progress().has_ended() && progress().finished < plan().step_count);
  }
  void NoteIfPastStart() {
    is_past_start = !progress().has_ended() && (is_past_start || progress().past_finished() > 0);
  }
  // Starts to fetch what a loop over all actors is about to need.
  enum class Part : std::uint8_t { kDoubts, kValues, kRuns, kConditions };
  void Prefetch(Part part) const {
    htn::Prefetch(this, part >= Part::kRuns ? 192 : 64);
    if (part != Part::kRuns) htn::Prefetch(&agent, part == Part::kDoubts ? 64 : 256);
    if (part == Part::kConditions) htn::Prefetch(&step_reads, sizeof(step_reads) + 63);
  }

  AgentId id;
  MatchDomain* domain = nullptr;
  std::uint64_t removals_seen = 0;
  std::uint64_t unsent_values = 0;  // A bit for each variable, by its first word among the values.
  Life life = Life::kGone;
  std::uint8_t unsent = 0;
  bool is_known : 1 = false;  // To the remote planner.
  bool is_busy : 1 = false;   // It is on the cast's list of those with work.
  bool is_team : 1 = false;   // Its plan's steps may run at once.
  bool doubts_runs = false;
  bool doubts_ready = false;
  // One of its runs may have a `while` or an `until`, or have lost an object or its method.
  bool must_judge = false;
  bool has_step_reads = false;
  bool steps_read_world = false;
  bool is_blocked = false;  // A step that is ready could not start.
  std::vector<SideRun> alongside;
  absl::InlinedVector<Run, 1> runs;
  std::optional<LiveAgent> agent;

  bool is_held = false;  // It starts nothing until the remote planner has answered its progress.
  bool may_be_quick = false;  // It is on the cast's list of those whose next step may take no tick.
  ReadSet step_reads;         // By the conditions of its steps that are under way or blocked.
  // A step of its plan has succeeded, or one of the stalled plan that this one only restates.
  bool is_past_start = false;
  int failed_step = -1;
  std::uint64_t quick_tick = 0;    // The latest in which a plan's first step has taken no tick.
  std::vector<Word> tasks;         // These two are in the game's words.
  std::vector<Word> unused_facts;  // Those that its domain's present version has no place for.
  Bars bars;

  std::optional<Outcome> trouble;  // Why it has no plan, as the game was last told.
  bool is_told_done = false;
  ReadSet asked;  // The sensed entries that it has needed since it got its plan.
  bool lacks_sensor = false;
  std::uint8_t stale_senses = 0;
  Time polled_from{0};
  Time poll_at{0};             // Zero if it is not being polled.
  std::uint64_t settling = 0;  // The latest settling that gave it new plans, and how many.
  int new_plans = 0;

  Progress told;  // What the remote planner takes its progress to be.
  UnsentFacts unsent_facts;
};

}  // namespace htn::match
