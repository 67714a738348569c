// An agent as it carries its plan out.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "planner/live/live_agent.h"
#include "planner/match/bars.h"
#include "planner/match/match_domain.h"

namespace htn::match {

// A step that is under way.
struct Run {
  static constexpr int kDropped = -1;

  int position = kDropped;  // In the agent's plan.
  ShortList call;           // In the game's words.
  std::uint64_t number = 0;
  Time elapsed{0};
  Time timeout = kForever;
  bool is_known = false;  // The game has been told that it starts.
};

struct Actor {
  enum class Life : std::uint8_t { kGone, kPresent, kLeaving };
  // What a remote planner has yet to be told.
  enum Unsent : std::uint8_t {
    kFacts = 1,
    kTasks = 2,
    kSensed = 4,
    kBars = 8,
    kProgress = 16,
    kAll = 32
  };

  bool is_present() const { return life == Life::kPresent; }
  // NOLINTBEGIN(bugprone-unchecked-optional-access): only an actor that is gone has none.
  LiveAgent& live() { return *agent; }
  const LiveAgent& live() const { return *agent; }
  // NOLINTEND(bugprone-unchecked-optional-access)
  const RunningPlan& plan() const { return live().plan().running; }
  Progress progress() const { return live().plan().progress; }
  bool has_work() const {
    return !runs.empty() || (!progress().has_ended() && progress().finished < plan().step_count);
  }
  // Something that the conditions of its steps may read has changed.
  void Doubt() { doubts_runs = doubts_ready = true; }

  AgentId id;
  Life life = Life::kGone;
  MatchDomain* domain = nullptr;

  bool is_busy = false;  // It is on the cast's list of those with work.
  bool doubts_runs = false;
  bool doubts_ready = false;
  bool is_blocked = false;  // A step that is ready could not start.
  bool is_held = false;     // It has declined a late plan, and starts nothing until the next reply.
  std::uint64_t removals_seen = 0;
  absl::InlinedVector<Run, 1> runs;
  ReadSet step_reads;  // By the conditions of its steps that are under way or blocked.
  int failed_step = -1;

  std::optional<LiveAgent> agent;
  std::vector<Word> tasks;         // These two are in the game's words.
  std::vector<Word> unused_facts;  // Those that its domain's present version has no place for.
  Bars bars;

  std::optional<Outcome> trouble;  // Why it has no plan, as the game was last told.
  bool is_told_done = false;
  ReadSet asked;  // The sensed entries that it has needed since it got its plan.
  bool lacks_sensor = false;
  bool has_stale_senses = false;
  Time poll_at{0};             // Zero if it is not being polled.
  std::uint64_t settling = 0;  // The latest settling that gave it new plans, and how many.
  int new_plans = 0;

  std::uint8_t unsent = 0;
  bool is_known = false;  // To the remote planner.
  Progress told;          // What that takes its progress to be.
  UnsentFacts unsent_facts;
};

}  // namespace htn::match
