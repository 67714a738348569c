// A request with its names resolved, and the one path that leads there from named data.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "planner/language/document.h"
#include "planner/language/domain.h"
#include "planner/language/objects.h"

namespace htn {

enum class Objective : std::uint8_t { kFirst, kCheapest, kLikeliest, kBestUtility };

std::string_view ObjectiveName(Objective objective);  // As problem files spell it.

// Task calls that cannot be written down until the state is known: they hold a loop, or an argument
// that is not a literal. They are evaluated once, in the agent's first state.
struct Script : Definition {
  std::vector<Subtask> subtasks;
  TextStore text;
};

// What the agents of a batch share.
struct World {
  Objects objects;
  std::vector<Word> facts;  // Of `world` variables.
};

// domain.h describes the lists of words.
struct Problem {
  World world;
  std::vector<Word> values;
  std::vector<Word> facts;               // Of `state` tables and `sensed` variables.
  std::vector<Word> calls;               // The tasks to plan, unless there is a script.
  std::shared_ptr<const Script> script;  // Usually null.
  std::vector<Word> goal;                // Facts that must hold after the last step.
  Objective objective = Objective::kFirst;
  std::uint64_t seed = 0;
};

// Reads a map with the keys `plan`, `objective`, `objects`, `state`, `sensed`, `goal` and `seed`.
// A mistake gives INVALID_ARGUMENT, and its message starts with the place: "file:line:column:
// error: " for a node from a file, and otherwise the field, as in "state.pos.wall: ".
absl::StatusOr<Problem> ReadProblem(const Domain& domain, const Node& problem,
                                    const std::string& file = "");

}  // namespace htn
