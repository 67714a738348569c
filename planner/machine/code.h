// Compiled instructions, immutable once built.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <memory>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "htn/domain.h"
#include "htn/value.h"
#include "planner/machine/event.h"

namespace htn {

struct Instruction;

// What a domain's code does besides finding plans. Each costs time, so each gets its own code.
struct Features {
  bool valued = false;    // Tells the optimiser of each task and each action's cost.
  bool utility = false;   // With `valued`: a longer plan may be a better one.
  bool traced = false;    // Tells the tracer of each attempt.
  bool observed = false;  // Tells the team scheduler of each read and write. Actions only.
  bool recorded = false;  // Tells the recorder of each decision and write, and marks each read.
};

// Recorded code has further callees: these for each action, then one for each method's `while`.
enum class ActionPart : std::uint8_t {
  kAll,
  kRest,    // Of a step that is under way: `while` in place of `when`.
  kWatch,   // `while`, and then the timeout as the plan's one word.
  kEffect,  // `effect` alone.
};

inline Word CalleeOf(ActionPart part, Word action, const Domain& domain) {
  const auto actions = static_cast<Word>(domain.actions.size());
  if (part == ActionPart::kAll) return action;
  return domain.callee_count() + (static_cast<Word>(part) - 1) * actions + action;
}

struct Code {
  struct Entry {
    const Instruction* start = nullptr;
    int frame_size = 0;
    int argument_words = 0;
    bool recursive = false;
  };

  // The source of an instruction that can raise an evaluation error.
  struct Site {
    Location location;
    std::string_view text;
    const Instruction* recover = nullptr;  // If set, the error is ignored and this runs next.
  };

  const Entry& entry(Word callee) const { return entries[callee + 1]; }

  Features features;
  bool has_weights = false;
  bool places_decide = false;  // A tree's outcome can depend on a weighted draw.
  std::vector<Entry> entries;  // `pause`, then each callee.
  // The callee that tests a method's `while`. Its arguments are the words of the method's decision.
  absl::flat_hash_map<const Method*, Word> while_callees;
  const Instruction* found = nullptr;
  const Instruction* exhausted = nullptr;
  const Instruction* backtrack = nullptr;
  const Instruction* resume = nullptr;       // Backtracks without taking a step.
  std::array<const Instruction*, 3> memo{};  // For a `Memo` to send the machine to.
  int max_frame_size = 0;
  std::vector<Word> registers;  // The words just below slot 0, in order.
  absl::flat_hash_map<const Instruction*, Site> sites;
  std::deque<Event> events;
  std::vector<std::unique_ptr<Word[]>> blocks;  // Own the instructions and their tables.
};

}  // namespace htn
