// What instrumented code reports as it runs. Code without `Features` has no events.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "htn/domain.h"
#include "planner/machine/operand.h"

namespace htn {

class Machine;

// Each event is for one audience. One that has no listener costs almost nothing.
enum class Audience : std::uint8_t {
  kOptimizer,
  kTracer,
  kTeam,
  kDecisions,  // The recorder listens as this one and the next.
  kSteps,
  kRivals,  // The search for a better choice than a running plan's.
  kBars,    // Told of each step before its `when`. `operands`: its arguments.
  kPast,    // What a live agent remembers of its earlier plans.
  kHolds,   // What other agents hold.
  kCount,
};

// What a method's keys add to its decision, and the words of each.
enum class ExtraKind : std::uint8_t {
  kAlongside,  // A call.
  kHold,       // An entry.
  kCooldown,   // A float, in seconds.
  // For a method that resumes, one call of its `do`. The size of `Extra::item`, that item, and the
  // call unless it had finished.
  kCall,
};

struct Event {
  enum class What : std::uint8_t {
    // For the optimiser.
    kVisit,   // A task is about to be expanded.
    kReturn,  // A call of an `any_order` method has finished. `operands`: how far the list has got.
    kAccount,  // `operands`: an action's cost, chance and reward.

    // For the team scheduler. `operands`: the keys of the variable in `expression`.
    // The recorder hears all but kRead, with the new value as a last operand. For it, kStep has
    // the step's place if its action draws.
    kStep,
    kRead,
    kWrite,
    kAdd,

    // For the search for a better choice. The tracer hears the first two as well.
    kRankMethod,    // Its utility or weight is at `subject.rank`.
    kRankBinding,   // Its score is at `subject.score`.
    kMethod,        // A method is about to be tried.
    kIsHighEnough,  // For a rival: the score at `subject.score`, which no later binding beats.
    kIsUnforeseen,  // A guard's question about a rival. `operands`: its `with` variables.

    // For the recorder.
    kDecide,   // `operands`: the words of a decision.
    kPaused,   // The search has come to a `pause`.
    kExpects,  // The writes that follow are the step's `expect`.
    kCall,     // A loop gives the decision one more call.
    kAborts,  // The machine's `Rows` are the decision's `on_abort` calls, for the listener to take.
    kExtra,   // `operands`: an `ExtraKind`, and then its words.
    kSkipped,  // An optional step is left out.

    // For an agent's past. `operands`: the task's arguments and the `with` variables, unless it
    // says otherwise. All but kResume are questions, which an agent with no past answers with yes.
    kIsCool,        // Whether the method's cooldown is over. It has no operands.
    kIsNewChoice,   // Whether `when` applies, and not `stay`.
    kResume,        // The method's calls are about to be listed.
    kIsUnfinished,  // Whether this one is still to be done. `operands`: as `Extra::item`.

    // Whether no other agent holds the entry in `expression`. `operands`: its keys.
    kIsFree,

    // For the tracer.
    kEnter,      // The frame's task or action begins.
    kTry,        // A method, a binding or a tree node begins.
    kNote,       // `operands`: the value of `expression`, part of the condition being tested.
    kForget,     // The notes taken inside the generator `expression` explain nothing.
    kPass,       // A condition held.
    kReject,     // The condition `expression` failed.
    kNoBinding,  // A `with` has no more bindings. `expression`, if any, narrowed them.
    kRepeat,     // The ancestor rule stopped the task.
    kCooling,    // The method is cooling down.
    kHeld,       // The entry `expression` is held.
  };

  // The method or tree node that an event is about; neither, for a task or an action.
  struct Subject {
    // Null for a task or an action.
    const Choice* choice() const {
      return method != nullptr ? &method->choice : node != nullptr ? &node->choice : nullptr;
    }

    const Definition* definition = nullptr;
    const Method* method = nullptr;
    const TreeNode* node = nullptr;
    Operand parent;   // Holds the attempt that it belongs under.
    Operand attempt;  // Receives its own attempt.
    std::optional<Operand> rank;
    std::optional<Operand> score;
    int callee = 0;  // These are for the recorder; see `RunningPlan::Decision`.
    int option = 0;
    int calls = 0;  // Its children, apart from those of loops.
  };

  What what = What::kVisit;
  const Expression* expression = nullptr;
  std::vector<Operand> operands;  // For kTry and kReject: the `with` variables bound so far.
  Subject subject;
  const Expression* generator = nullptr;  // For kNote: the one that it was taken inside.
};

class Listener {
 public:
  // Returns false to fail this branch of the search. May make up to four writes.
  virtual bool Hear(const Event& event, Machine& machine) = 0;
  // For the listener to decisions: the search's present path is its answer so far.
  virtual void AcceptPlan(const Machine& /*machine*/) {}

 protected:
  ~Listener() = default;
};

}  // namespace htn
