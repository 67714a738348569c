// Reading the parts of a `RunningPlan`.
#pragma once

#include <span>

#include "absl/container/inlined_vector.h"
#include "planner/model/lists.h"
#include "planner/search/running_plan.h"

namespace htn {

// A call with no steps, where the agent now stands, is neither.
bool IsFinished(const RunningPlan::Span& span, Progress progress);
bool IsUnderWay(const RunningPlan::Span& span, Progress progress);

// Whether the plan has the steps that `progress` speaks of.
bool IsWithin(Progress progress, const RunningPlan& plan);

inline Words BindingOf(const RunningPlan& plan, const RunningPlan::Decision& decision) {
  return Words(plan.words).subspan(decision.words, decision.aborts - decision.words);
}
inline Words AbortsOf(const RunningPlan& plan, const RunningPlan::Decision& decision) {
  return Words(plan.words).subspan(decision.aborts, decision.end - decision.aborts);
}

// The steps that follow the plan's `on_abort` actions.
Words AfterAborts(const Domain& domain, const RunningPlan& plan);

// One of `RunningPlan::writes`.
struct PlannedWrite {
  static constexpr Word kBeforePause = -1;
  using Key = absl::InlinedVector<Word, 4>;

  // Removes the first write from `writes`, and returns it.
  static PlannedWrite Take(const Domain& domain, Words& writes);
  void AppendTo(std::vector<Word>& writes) const;

  Word variable() const { return word.front(); }
  int position() const { return static_cast<int>(word.back()); }
  Key key() const { return {word.begin(), word.end()}; }

  // What `current` becomes if the write is made after all, or is taken back. An addition moves it
  // by the same amount. Any other write is taken back only if it still holds.
  Word Redo(const Domain& domain, Word current) const;
  Word Undo(const Domain& domain, Word current) const;

  Word step;
  bool adds;
  Words word;  // The variable, its keys, and a position in its value.
  Word before;
  Word after;
};

}  // namespace htn
