// Reading the parts of a `RunningPlan`.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "planner/machine/vacancies.h"
#include "planner/model/lists.h"
#include "planner/search/running_plan.h"

namespace htn {

// Whether the plan has the steps that `progress` speaks of.
bool IsWithin(Progress progress, const RunningPlan& plan);

// Whether every step has succeeded, and nothing is left to plan.
bool IsComplete(const RunningPlan& plan, Progress progress);

// Whether an agent that is given this plan is to be left alone until its steps have had a turn. It
// would otherwise go from one plan without steps to the next for ever.
inline bool Rests(const RunningPlan& plan, bool repeat) {
  return plan.step_count == 0 && !plan.stalled && (repeat || !plan.tasks_left.empty());
}

enum class NodeState : std::uint8_t {
  kAhead,
  kBegun,
  kLapIsOver,  // It is unfinished, but a later lap of its loop has taken its place.
  kFinished,
};

inline bool HasEnded(NodeState state) { return state >= NodeState::kLapIsOver; }

// Fills `states` with one for each node. A call without steps is finished only once the step after
// it is, so until then it can still give way to a better choice.
void FindNodeStates(const RunningPlan& plan, Progress progress, std::vector<NodeState>& states);
NodeState StateOf(const RunningPlan& plan, Progress progress, int node);  // For only a few.

// Whether it is a decision whose choice and variables are known under this version of the domain.
inline bool HasChoice(const RunningPlan::Node& node) {
  return node.kind == RunningPlan::Node::Kind::kDecision && !node.lost &&
         node.edit != RunningPlan::Node::Edit::kBody;
}
// Null unless that choice is a method.
const Method* MethodOf(const Domain& domain, const RunningPlan& plan,
                       const RunningPlan::Node& node);

// The node's call. For a node of a behaviour tree, that is the tree's.
Words CallOf(const Domain& domain, const RunningPlan& plan, const RunningPlan::Node& node);

// A decision's `with` variables, then its lets.
Words VariablesOf(const Domain& domain, const RunningPlan& plan, const RunningPlan::Node& decision);

inline Words AbortsOf(const RunningPlan& plan, const RunningPlan::Node& decision) {
  return Words(plan.words).subspan(decision.aborts, decision.words_end - decision.aborts);
}

// A method's choice, or a tree node's. Null if the task has no such option.
const Choice* FindChoice(const Task& task, int option);

// Whether a call has null, or an object that is gone, as an argument.
bool NamesLostObject(const Domain& domain, const Vacancies& vacancies, Words call);
// Likewise for a node's call and its variables, or whether the node is marked as lost.
bool IsLost(const Domain& domain, const Vacancies& vacancies, const RunningPlan& plan,
            const RunningPlan::Node& node);

bool HasCall(const Domain& domain, Words calls, Words call);

// One of `RunningPlan::writes`: what a step does to one word of the state.
struct PlannedWrite {
  using Key = ShortWords;
  enum Flag : std::uint8_t { kAdds = 1, kExpected = 2 };
  static constexpr int kEarlier = -1;  // In place of a step: one of a plan that this one continues.

  // Removes the first write from `writes`, and returns it.
  static PlannedWrite Take(const Domain& domain, Words& writes);

  bool adds() const { return (flags & kAdds) != 0; }
  bool expected() const { return (flags & kExpected) != 0; }
  Word variable() const { return word.front(); }
  Words keys() const { return word.subspan(1, word.size() - 2); }
  int position() const { return static_cast<int>(word.back()); }

  // What `current` becomes if the write is made. An addition moves it by the same amount.
  Word AppliedTo(const Domain& domain, Word current) const;

  Word step;
  Word flags;
  Words word;  // The variable, its keys, and a position in its value.
  Word before;
  Word after;
};

}  // namespace htn
