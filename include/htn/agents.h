// What a game and a `Runner` (htn/runner.h) say to each other about agents and their steps.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "htn/domain.h"
#include "htn/fields.h"
#include "htn/planner.h"

namespace htn::client {

// The default names no agent, and neither does a removed agent's.
struct AgentId {
  std::uint32_t index = 0;  // From 0, and reused after a removal, so it can index the game's array.
  std::uint32_t generation = 0;

  friend bool operator==(AgentId, AgentId) = default;
  friend bool operator<(AgentId a, AgentId b) {
    return a.index != b.index ? a.index < b.index : a.generation < b.generation;
  }
};

struct AgentOptions {
  bool repeat = false;  // Plan the tasks afresh whenever the plan is finished.
  // Decides the draws among methods that have a `weight`. Without one, they follow from its id.
  std::optional<std::uint64_t> seed;
  std::string domain;  // The name of one from `Runner::AddDomain`. Empty is the runner's first.
};

struct RunnerOptions {
  bool cooperative = false;  // Agents respect each other's plans and reservations.
  Objective objective = Objective::kFirst;
  // A step that fails bars that call, with those arguments, from its agent's plans for this long.
  // The time doubles with each failure in a row, and a success ends it. Zero bars nothing.
  Seconds first_backoff{0.1};
  Seconds longest_backoff{5};
  // For each search of each agent. `RemotePlanner`'s `SearchOptions` override the parts they set.
  Budget budget;
};

enum class StepStatus : std::uint8_t { kRunning, kSucceeded, kFailed };

// Why the runner ended a step whose callback last said `kRunning`.
enum class StopCause : std::uint8_t {
  kReplaced,  // The agent has a new plan without it.
  kBroken,    // Its `while` no longer holds.
  kTimedOut,
  kRemoved,      // Its agent, or an object among its arguments, was removed.
  kReached,      // Its `until` holds, so it has succeeded.
  kMethodEnded,  // It ran `alongside` a method that has finished.
};

// One run of one step. Valid during the callback that is given it.
struct ActiveStep {
  // The argument for a parameter, counted from 0, which must exist and be of `T`'s kind.
  template <Value T>
  T Get(int parameter) const {
    return ArgumentOf<T>(*declaration, arguments.data(), parameter);
  }

  AgentId agent;
  std::uint64_t run = 0;                // The same for every call about this run, and for no other.
  bool starting = false;                // This is the run's first call.
  Seconds elapsed{0};                   // Since that call.
  const Action* declaration = nullptr;  // Its name, parameters and `meta`.
  Words arguments;
};

enum class Activity : std::uint8_t {
  kPlanning,  // It has no step to take until the planner answers.
  kActing,
  kStalled,  // It has no plan, and plans again when something that matters changes.
  kDone,     // Its tasks are finished, or it has none.
  kWaiting,  // Its next step cannot start until another agent has finished one.
};

struct PlanChange {
  AgentId agent;
  // `kFound`, `kNoPlan`, `kBudgetExhausted` or `kError`; or `kKept`, when the agent is done.
  Outcome outcome = Outcome::kFound;
  Reason reason = Reason::kNone;
  std::string_view message;  // The cause of an error, or the budget that ran out.
};

// A step of an agent's plan, for logs and debug views.
struct PlannedStep {
  enum class State : std::uint8_t { kWaiting, kRunning, kSucceeded, kFailed };

  std::string text;  // `move(a, b)`.
  State state = State::kWaiting;
  bool on_abort = false;   // It tidies up after the plan before.
  bool alongside = false;  // It runs beside the others, and is listed after them.
};

}  // namespace htn::client
