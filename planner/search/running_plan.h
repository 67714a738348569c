// A plan that an agent is carrying out, with what is needed to judge it again later: the choices
// that led to it and the writes that it predicts. It is plain data, for one program and one
// numbering of the objects; see planner/live/plan_token.h for taking it anywhere else.
#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "htn/planner.h"
#include "planner/machine/read_set.h"

namespace htn {

struct RunningPlan {
  // The steps that a call covers.
  struct Span {
    static constexpr int kAfterPause = std::numeric_limits<int>::max();

    int begin = 0;  // -1 if it began before an earlier `pause`.
    int end = 0;
    int outer_calls = 0;  // With `kAfterPause`: how many of the tasks left, the last, are not its.
  };

  // A method or a tree node that the search took.
  struct Decision {
    int callee = 0;
    int option = 0;  // A method's position in its task, or a node's in its tree, parents first.
    Span span;
    int words = 0;   // Into `words`: its task's arguments, `with` variables and lets,
    int aborts = 0;  // then its `on_abort` calls,
    int end = 0;     // up to here.
    double utility = 0;
    Word score = 0;
  };

  void Trim();                 // Gives back the memory that an earlier, larger plan left spare.
  std::int64_t bytes() const;  // On the heap.

  std::vector<Word> steps;  // Calls of actions.
  int step_count = 0;
  int abort_steps = 0;   // The first steps are this many `on_abort` actions.
  bool stalled = false;  // No plan was found, so there are no other steps.
  // It was made for another version of the domain, or names an object that is gone. Calls that no
  // longer make sense are then `pause`s, and only its `on_abort` actions, its step under way and
  // its finished requests still count.
  bool outdated = false;
  std::vector<Word> tasks_left;  // Calls: what follows a `pause`.

  std::vector<Word> requested;    // Calls.
  std::uint64_t script_hash = 0;  // Of the script that gave them, or 0.
  int requested_before = 0;       // How many were finished before this plan.
  std::vector<Span> requests;     // For each of the others but `pause`.

  // Those of the search for `requested`; then, after a `pause`, the unfinished ones of searches
  // since; then, from `resumed_decisions`, those of the search for `resumed`.
  std::vector<Decision> decisions;
  int first_decisions = 0;
  int resumed_decisions = 0;
  std::vector<Word> resumed;  // Calls; empty until the plan has paused and gone on.
  std::vector<Word> words;

  // For each word written: its step (-1 before a `pause`), whether it was added to, its variable,
  // its keys, its position in the value, and the word before and after.
  std::vector<Word> writes;
  std::uint64_t fingerprint = 0;  // Of the state before the first step.
  ReadSet reads;                  // By the searches that made it.
};

}  // namespace htn
