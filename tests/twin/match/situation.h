// All that an agent's decision depends on, held whole, and the questions that can be asked of it.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string_view>
#include <vector>

#include "tests/reference/search.h"
#include "tests/twin/story/story.h"

namespace htn::twin {

using reference::Branch;
using reference::Part;
using reference::Past;
using reference::State;
using reference::Write;

// The kinds of thing that have happened in a story.
using Marks = std::set<std::string_view>;

inline constexpr std::string_view kGaveUp = "cut short by a search too long for the twin";
inline constexpr std::string_view kRestless = "a match that does not settle";
inline constexpr std::string_view kMetError = "an evaluation error";

// `kReached` is for an `until` that holds.
enum class Answer : std::uint8_t { kYes, kNo, kError, kReached };

struct Situation {
  bool Exists(Type type, const Value& value) const;  // Only an object can fail to.
  bool Exists(const Call& call) const;
  bool Exists(const Entry& entry) const;
  bool IsBarred(const Call& call) const;
  const Action& ActionOf(const Call& step) const { return domain->actions[step.callee]; }

  // Changes the state and returns the writes, unless the step does not apply or meets an error.
  std::optional<std::vector<Write>> Perform(const Call& step, Part part, Answer* answer = nullptr);
  // Whether the step's `when` holds.
  Answer MayStart(const Call& step) const;
  // Whether its `until` or else its `while` does. If the latter, this also gives its timeout.
  Answer MayGoOn(const Call& step, double* timeout = nullptr) const;
  std::optional<Time> RetryTime(const Call& step) const;

  // These take the decision's binding.
  bool WhenHolds(const Branch& decision) const;  // Its `stay`, if it has one.
  bool WhileHolds(const Branch& decision) const;
  // Empty if it has none, or one that depends on a draw.
  std::optional<reference::Operand> ScoreOf(const Branch& decision) const;
  bool HasDraws(const Branch& decision) const;  // Anywhere in its task.
  const Choice& ChoiceOf(const Branch& decision) const;
  const Method* MethodOf(const Branch& decision) const;  // Null for a behaviour tree's node.

  // Fills in the request's roster, state and seed.
  reference::Solution Solve(reference::LiveRequest request) const;
  // For each step, the earlier ones that it must wait for.
  std::vector<std::vector<int>> Waits(std::span<const Call> steps) const;

  const Domain* domain;
  std::shared_ptr<const reference::Roster> roster;
  State state;
  std::vector<Call> bars;
  std::uint64_t seed = 0;
  Marks* marks = nullptr;
  std::uint64_t next_seed = 0;  // Once the agent has found another plan.
  Past past;
  std::vector<Entry> held;  // By other agents.
  Time now{0};
};

}  // namespace htn::twin
