// A plan that an agent is carrying out, with what is needed to judge it again later: the tree of
// choices that led to it, the writes that it predicts, and the better choices that it foresees. It
// is plain data, for one program and one numbering of the objects; see planner/live/plan_token.h
// for taking it anywhere else.
#pragma once

#include <chrono>
#include <cstdint>
#include <limits>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "htn/planner.h"
#include "planner/machine/event.h"
#include "planner/machine/read_set.h"

namespace htn {

using ShortWords = absl::InlinedVector<Word, 4>;

struct RunningPlan {
  // One call in the plan's tree.
  struct Node {
    enum class Kind : std::uint8_t {
      kStep,
      kDecision,  // A task with the method that was chosen, or a node of a behaviour tree.
      kPaused,
      kTaskLeft,  // It follows the `pause` that ended the plan, and is yet to be planned.
    };
    // What a new version of the domain did to a decision's method.
    enum class Edit : std::uint8_t { kNone, kWhen, kBody };

    Kind kind = Kind::kStep;
    Edit edit = Edit::kNone;
    bool lost : 1 = false;          // Its call, or an object that it names, no longer exists.
    bool begun : 1 = false;         // One of its steps started in an earlier plan.
    bool before_pause : 1 = false;  // It was unfinished at a `pause` that the agent has passed.
    bool lap_is_over : 1 = false;   // See `next_lap`.
    bool unwatched : 1 = false;     // Its `while` counts only once its first step has succeeded.
    bool open : 1 = false;          // Derived: it has a task left below it.
    bool whole : 1 = false;         // Derived: a `pause` below it is passed over.
    int parent = -1;                // Requested calls have none.
    int option = 0;  // A method's position in its task, or a node's in its tree, parents first.
    // In a loop through `pause`, the decision that takes this one's place once it is begun.
    int next_lap = -1;
    // A decision has these in `words`: its call, `with` variables and lets from `at`, and its
    // `on_abort` calls from `aborts` to `words_end`. For a step, `at` is its place in `steps`, and
    // for a task left in `tasks_left`; those two are derived.
    int at = 0;
    int aborts = 0;
    int words_end = 0;
    int begin = 0;  // Derived: its steps are the positions from here,
    int end = 0;    // up to here,
    int after = 0;  // and the nodes below it end here.
  };

  // A better choice for a decision that the plan's own steps bring about. A plan's moments count
  // half steps: at moment 2k it has finished k steps, and at 2k + 1 the game has also reported what
  // the next one expects.
  struct Foreseen {
    static constexpr int kUntilTheEnd = std::numeric_limits<int>::max();

    int node = 0;
    int option = 0;
    int at = 0;  // Its `with` variables, in `words`.
    int first_moment = 0;
    int last_moment = kUntilTheEnd;
  };

  // Something that one of a method's keys adds to its decision.
  struct Extra {
    friend bool operator==(const Extra&, const Extra&) = default;

    ExtraKind kind = ExtraKind::kAlongside;
    bool is_over = false;  // A cooldown has started, or a call finished in an earlier plan.
    int node = 0;
    ShortWords words;  // A cooldown's are its time, its task and its method's position.
    ShortWords item;   // Of a call: its position in `do`, and the values of its loop variables.
  };

  // What the agent remembers of a method that it has chosen.
  struct Memory {
    enum class Kind : std::uint8_t { kStay, kCooldown, kResume };

    friend bool operator==(const Memory&, const Memory&) = default;

    Kind kind = Kind::kStay;
    int option = 0;
    ShortWords choice;  // The task's call and the `with` variables; for a cooldown, only the task.
    std::chrono::nanoseconds until{0};  // When a cooldown ends.
    std::vector<ShortWords> finished;   // For resuming: the `Extra::item`s to leave out, sorted.
  };

  // Where a step's action draws from. See weight_draw.h.
  Word PlaceOf(int step) const { return step < std::ssize(places) ? places[step] : 0; }

  // Fills in all that is derived, and `step_count`.
  void Index(const Domain& domain);
  // For when the state's words have other places or numbers.
  void ForgetState() {
    fingerprint = 0;
    reads.AddEverything();
  }
  void Clear();                // Keeps the memory.
  void Trim();                 // Gives back the memory that an earlier, larger plan left spare.
  std::int64_t bytes() const;  // On the heap.

  std::vector<Word> steps;  // Calls of actions. One that is lost is a `pause`.
  int step_count = 0;
  int abort_steps = 0;           // The first steps are this many `on_abort` actions, without nodes.
  std::vector<Word> waits;       // As `Result::waits`.
  std::vector<Word> tasks_left;  // Calls: what follows a `pause`, or a stalled plan's tasks.
  std::vector<Node> nodes;       // Parents first.
  std::vector<Word> words;
  std::vector<Foreseen> foreseen;
  std::vector<Extra> extras;  // In the order of their nodes.
  std::vector<Memory> memories;
  std::vector<Word> places;  // By step, up to the last that draws.

  std::vector<Word> requested;    // Calls: the agent's tasks, finished ones too.
  std::uint64_t script_hash = 0;  // Of the script that gave them, or 0.
  bool some_finished = false;     // One of them was finished before this plan.
  bool ordered_again = false;     // They have been given anew, so this plan is not for them.
  bool stalled = false;           // No plan was found, so the only steps are `on_abort` actions.
  // It cannot be judged under this domain. Only its `on_abort` actions, its steps under way and its
  // finished requests still count.
  bool outdated = false;
  // It came from a token of format 1, so `foreseen` is empty. `writes` then begin with all those
  // from before its last `pause`.
  bool lacks_foresight = false;
  Word plans_found = 0;  // For this agent so far. It makes each plan's weighted draws fresh.

  std::vector<Word> owed;  // Calls: `on_abort` actions that were barred when their turn came.
  std::vector<Word> bars;  // Calls that were barred when its methods were chosen.

  std::vector<Word> writes;       // Each is a `PlannedWrite`, in the order of their steps.
  std::uint64_t fingerprint = 0;  // Of the state before the first step, or 0 if that is unknown.
  ReadSet reads;                  // By the searches that made it.
};

}  // namespace htn
