// Compiled instructions, immutable once built.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "planner/language/diagnostic.h"
#include "planner/language/value.h"
#include "planner/program/event.h"

namespace htn {

struct Instruction;

// What a domain's code does besides finding plans. Each costs time, so each gets its own code.
struct Features {
  bool valued = false;    // Tells the optimiser of each task and each action's cost.
  bool utility = false;   // With `valued`: a longer plan may be a better one.
  bool traced = false;    // Tells the tracer of each attempt.
  bool observed = false;  // Tells the team scheduler of each read and write. Actions only.
};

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
  const Instruction* found = nullptr;
  const Instruction* exhausted = nullptr;
  const Instruction* backtrack = nullptr;
  int max_frame_size = 0;
  std::vector<Word> registers;  // The words just below slot 0, in order.
  absl::flat_hash_map<const Instruction*, Site> sites;
  std::deque<Event> events;
  std::vector<std::unique_ptr<Word[]>> blocks;  // Own the instructions and their tables.
};

}  // namespace htn
