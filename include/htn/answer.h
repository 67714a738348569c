// An answer is a planner's `Result` with its names put back. It is what every interface shows,
// wherever the plan was made. It owns its data, so it outlives the planner and the domain.
//
//   const Answer answer = MakeAnswer(domain, problem.world.objects, problem.objective, result);
//   std::cout << FormatSteps(answer) << FormatRemarks(answer);
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "htn/domain.h"
#include "htn/planner.h"
#include "htn/problem.h"

namespace htn {

// One thing that the search tried.
struct Attempt {
  enum class Subject : std::uint8_t { kTask, kMethod, kAction, kTreeNode };
  enum class Verdict : std::uint8_t {
    kChosen,     // Part of the plan.
    kRejected,   // Could not start; `reason` says why.
    kAbandoned,  // Started, and undone by a failure below or after it.
    kOpen,       // Under way when the search stopped without a plan.
  };

  int depth = 0;  // Its parent is the nearest earlier attempt that is one less deep.
  Subject subject = Subject::kTask;
  Verdict verdict = Verdict::kChosen;
  std::string text;             // `go(mine)`, or `from_cover with c = wall`.
  std::optional<double> score;  // A binding's score, or a method's utility or weight.
  std::string reason;           // `ammo > 0: ammo is 0`.
  std::string location;         // "file:line:column".
};

struct TaskEffort {
  std::string task;
  std::int64_t expansions = 0;
  double share = 0;  // Of all search steps, 0..1.
};

// Why a search ended as it did.
struct Explanation {
  std::string summary;              // Without a plan: the failure that got furthest, or the budget.
  std::vector<Attempt> attempts;    // The search tree, parents first.
  std::int64_t omitted = 0;         // Attempts left out to bound the size.
  std::vector<TaskEffort> efforts;  // Out of budget: the tasks that used it, the costliest first.
  std::vector<std::string> chosen_methods;  // Each `task.method` in the plan once, none omitted.
};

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

// An action that runs beside the steps of a method.
struct Alongside {
  Step step;
  int first_step = 0;            // It starts with the step at this position,
  std::optional<int> last_step;  // and ends with this one. None if that lies past a `pause`.
};

// An entry of the world that a plan holds.
struct HeldEntry {
  std::string variable;
  std::vector<std::string> keys;
  std::string text;              // `claimed[axe]`.
  std::optional<int> last_step;  // The hold ends with this one. None if that lies past a `pause`.
};

struct Answer {
  Outcome outcome = Outcome::kNoPlan;
  std::vector<Step> steps;
  std::vector<std::string> tasks_left;  // Joined with commas, they are a later request's `plan`.
  std::vector<Alongside> alongside;
  std::vector<HeldEntry> holds;
  std::vector<Answer> more_plans;  // If several were asked for: those after the first.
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
  std::string token;    // Of a new plan, from the server. `MakeAnswer` leaves it empty.
};

Answer MakeAnswer(const Domain& domain, const Objects& objects, Objective objective,
                  const Result& result);

// `found`, `no_plan`, `needs_facts`, `budget_exhausted`, `error` or `kept`.
std::string_view OutcomeName(Outcome outcome);

// One step a line.
std::string FormatSteps(const Answer& answer);

// What the steps alone do not tell, a line for each: why there is no plan, which facts are missing,
// which tasks are left, or that a better plan may exist. Empty for a whole plan.
std::string FormatRemarks(const Answer& answer);

// The summary, the tasks that used up the budget, and then the attempts as an indented tree:
//
//   + fight
//     - method from_cover with c = wall (score 2): ammo > 0: ammo is 0  [guard.htn.yaml:31:13]
//     + method give_up
//
// `+` is part of the plan, `-` was rejected, `x` was begun and undone, and `?` was under way.
std::string FormatExplanation(const Explanation& explanation);

}  // namespace htn
