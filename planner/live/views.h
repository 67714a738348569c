// Copies of what a `StreamMatch` holds, for looking at on another thread. They outlive the match.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "htn/stream.h"

namespace htn {

// What the latest tick has taken so far.
struct TickEffort {
  std::size_t looked_at = 0;
  std::array<std::size_t, static_cast<int>(Outcome::kKept) + 1> outcomes{};  // Of those agents.
  std::int64_t search_steps = 0;
};

struct MatchView {
  std::vector<std::string> domains;
  bool cooperative = false;
  std::uint64_t ticks = 0;  // Those taken in.
  std::size_t agents = 0;
  std::int64_t bytes = 0;
};

// Every list is well formed, but a value or an argument is as the game gave it, and may be invalid.
struct AgentView {
  // A list of words is cut short at about this many, so that copying it holds no tick up.
  static constexpr std::size_t kMaxWords = 50'000;
  static constexpr std::size_t kMaxSummaryWords = 64;

  AgentId id = 0;
  std::shared_ptr<const Program> program;
  std::shared_ptr<const Objects> objects;
  std::vector<Word> calls;
  bool more_calls = false;         // They were cut short.
  std::optional<Outcome> outcome;  // Of its latest answer.
  PlanNumber plan = 0;
  Reason reason = Reason::kNone;  // Why that plan replaced the one before it.
  std::uint64_t planned_at = 0;   // The tick that gave it, from 1; 0 for a restored plan.
  int step_count = 0;
  Progress progress;
  std::vector<Word> next_step;  // A call, unless none is left.

  // A summary lacks the rest.
  std::string version;
  std::string message;  // Of its latest answer.
  Objective objective = Objective::kFirst;
  std::uint64_t seed = 0;
  bool repeat = false;
  std::vector<Word> values;
  std::vector<Word> facts;  // Its own, sensed ones too, and the world's.
  std::vector<Word> steps;
  int abort_steps = 0;
  std::vector<Word> tasks_left;
  bool truncated = false;  // One of these lists was cut short.
};

}  // namespace htn
