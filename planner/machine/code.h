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
  bool utility = false;   // With `valued`: the order of steps can change a plan's value.
  bool traced = false;    // Tells the tracer of each attempt.
  bool observed = false;  // Tells the team scheduler of each read and write. Actions only.
  bool recorded = false;  // Tells the recorder of each decision and write, and marks each read.
};

// Recorded code has further callees: these for each action, then those of `Code::Option`.
enum class ActionPart : std::uint8_t {
  kAll,
  kRest,     // Of a step that is under way: all but its conditions.
  kWatch,    // `until` or `while`, and then the timeout as the plan's one word.
  kEffect,   // `effect` alone.
  kWhen,     // `when` alone.
  kUntil,    // `until` alone.
  kRetry,    // `retry_after`, as the plan's one word.
  kPlanned,  // Of an optional step that is in a plan. It stays there, without effects, if it cannot
             // start.
  kCount,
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
    std::uint64_t object_words = 0;  // A bit for each of the first 64 that is an object.
  };

  // The source of an instruction that can raise an evaluation error.
  struct Site {
    Location location;
    std::string_view text;
    const Instruction* recover = nullptr;  // If set, the error is ignored and this runs next.
  };

  // A method or a tree node, with the callees that run parts of it by themselves. Their arguments
  // are the task's, the variables of any `pick` around it, and for all but `call` and `outranked`
  // then its own.
  struct Option {
    static constexpr Word kNone = -1;

    const Choice* choice = nullptr;
    const Method* method = nullptr;  // One of these two is null.
    const TreeNode* node = nullptr;
    int parent = -1;           // Of a node.
    Word when = kNone;         // Tests a method's `stay`, or else its `when`.
    Word holds_while = kNone;  // Tests a method's `while`.
    Word score = kNone;        // Gives the score, as the plan's one word, without testing `when`.
    // For guards. The first has a plan if another method is better, and takes the running one's
    // position as a last argument. The second has one if another binding is.
    Word outranked = kNone;
    Word outscored = kNone;
    Word call = kNone;  // Runs a node that is not its tree's root.
  };

  const Entry& entry(Word callee) const { return entries[callee + 1]; }

  Features features;
  bool has_draws = false;
  bool places_decide = false;  // Whether a call has a plan, or which, can depend on its place.
  std::vector<Entry> entries;  // `pause`, then each callee.
  // In recorded code, for each task: its methods, or its tree's nodes with parents first.
  std::vector<std::vector<Option>> options;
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
