// A problem is what to plan: the objects, the state and the tasks, with their names resolved to
// words. It is plain data, and has a meaning only with the domain that it was read for.
//
//   const absl::StatusOr<Node> node = ParseDocument("problem", "{plan: attack, state: {ammo: 0}}");
//   if (!node.ok()) return node.status();
//   const absl::StatusOr<Problem> problem = ReadProblem(domain, *node);
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "htn/document.h"
#include "htn/domain.h"
#include "htn/value.h"

namespace htn {

// Objects are numbered from 1: type by type in the order of `Domain::object_types`, and within a
// type in request order. So a type and its subtypes range over consecutive numbers.
struct Objects {
  std::vector<Word> counts;      // For each object type, its own objects, without its subtypes'.
  std::vector<std::string> ids;  // Object n is `ids[n - 1]`. The search never reads these.
};

enum class Objective : std::uint8_t { kFirst, kCheapest, kLikeliest, kBestUtility, kAny };

// Whether plans are compared by a total, which the answer then reports.
constexpr bool Optimizes(Objective objective) {
  return objective != Objective::kFirst && objective != Objective::kAny;
}

// For a problem that names none.
inline Objective DefaultObjective(const Domain& domain) {
  return domain.hddl ? Objective::kAny : Objective::kFirst;
}

std::string_view ObjectiveName(Objective objective);  // As problem files spell it.

// Task calls that cannot be written down until the state is known: they hold a loop, or an argument
// that is not a literal. They are evaluated once, in the agent's first state.
// An HDDL problem is a script if its initial network has parameters, constraints or a partial
// order, or if its goal is more than a list of literals.
struct Script : Definition {
  Choice choice;  // Bindings to try, as for a method. Only `with`, of any length, and `when`.
  std::vector<Subtask> subtasks;
  PartialOrder partial_order;
  // Conditions that must hold after the last step, besides `Problem::goal`. They use no `with`.
  std::vector<Expression> goal;
  TextStore text;
};

// What the agents of a batch share.
struct World {
  Objects objects;
  std::vector<Word> facts;  // Of `world` variables.
};

// htn/domain.h describes the lists of words.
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
// For an HDDL domain, `hddl` may hold an HDDL problem's text, beside `objective` and `seed` alone.
// A mistake gives INVALID_ARGUMENT, and its message starts with the place: "file:line:column:
// error: " for a node from a file, and otherwise the field, as in "state.pos.wall: ".
absl::StatusOr<Problem> ReadProblem(const Domain& domain, const Node& problem,
                                    const std::string& file = "");

}  // namespace htn
