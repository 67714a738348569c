// A result with its names put back: what every interface shows, wherever the plan was made.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "planner/language/domain.h"
#include "planner/language/objects.h"
#include "planner/search/request.h"

namespace htn {

// The string is an enum member's name or an object's id.
using Argument = std::variant<bool, std::int64_t, double, std::array<double, 3>, std::string>;

struct Step {
  std::string action;
  std::vector<Argument> arguments;
  std::string text;            // `move(a, b)`.
  std::string agent;           // Who performs it, if the action has `by`.
  std::vector<int> waits_for;  // Positions of earlier steps, in a team plan.
  std::map<std::string, std::string> meta;
};

struct MissingFact {
  std::string variable;
  std::vector<std::string> keys;
  std::string text;  // `path_length[wall]`.
};

struct Answer {
  Outcome outcome = Outcome::kNoPlan;
  std::vector<Step> steps;
  std::vector<std::string> tasks_left;  // Joined with commas, they are a later request's `plan`.
  std::vector<MissingFact> missing;
  std::optional<double> value;  // Of a plan, under an optimising objective.
  bool proven_best = true;
  bool cached = false;
  std::int64_t search_steps = 0;
  std::string message;
  std::optional<Explanation> explanation;
  std::string decomposition;  // On request: the plan and its methods, in the format of the IPC.

  // For a running plan; see `Result`.
  Reason reason = Reason::kNone;
  bool continues = false;
  int abort_steps = 0;  // The first steps are this many `on_abort` actions.
  std::string token;    // Of a new plan, from `PlanTokens`. `MakeAnswer` leaves it empty.
};

Answer MakeAnswer(const Domain& domain, const Objects& objects, Objective objective,
                  const Result& result);

}  // namespace htn
