// Calls that are data: a request's tasks, a `do` with loops, and any `do` whose calls must be seen
// as a list, for `pause`, `weight`, `any_order`, the optimiser or the tracer.
//
// Each call gets its frame at once, and each frame returns into the start of the next. So the
// frames are the list of tasks left, and running through them takes no instruction of its own.
#pragma once

#include <cstdint>

#include "planner/base/hash128.h"
#include "planner/machine/frame.h"
#include "planner/machine/instruction.h"
#include "planner/model/weight_draw.h"

namespace htn {

// A point to go on from.
struct Continuation {
  Target next;
  std::int64_t frame;
};

// What the calls of one list inherit.
struct Inheritance {
  Word context = 0;
  Word place = 0;
  Word attempt = 0;
};

// Makes a frame for each call, the last returning to `after`, and returns the first; or `after`, if
// there is no call. If a call would be too deep it also sets `machine.halt`.
HTN_INLINE Continuation ListCalls(Machine& machine, Words calls, Inheritance from,
                                  Continuation after) {
  Continuation first = after;
  std::int64_t previous = 0;
  int position = 0;
  for (const Word* call = calls.data(); call != calls.data() + calls.size(); ++position) {
    const Word callee = *call++;
    const Code::Entry& entry = machine.code->entry(callee);
    machine.ReserveHeap(frame::kAgendaWords + entry.frame_size);
    const std::int64_t slot = machine.heap + frame::kAgendaWords;
    machine.heap = slot + entry.frame_size;

    Word* const made = machine.memory + slot;
    made[frame::kReturnTo] = AsWord(after.next);
    made[frame::kReturnFrame] = after.frame;
    made[frame::kContext] = from.context + entry.recursive;
    made[frame::kCallee] = callee;
    made[frame::kAttempt] = from.attempt;
    made[frame::kSibling] = 0;
    if (machine.code->has_draws) {
      made[frame::kPlace] = static_cast<Word>(Descend(from.place, position));
    }
    for (int i = 0; i < entry.argument_words; ++i) made[frame::kArguments + i] = *call++;
    if ((made[frame::kContext] & frame::kDepthMask) > machine.max_depth) [[unlikely]] {
      machine.halt = Halt::kTooDeep;
      machine.too_deep_callee = callee;
    }

    if (previous == 0) {
      first = {entry.start, slot};
    } else {
      Word* const before = machine.memory + previous;
      before[frame::kReturnTo] = AsWord(entry.start);
      before[frame::kReturnFrame] = before[frame::kSibling] = slot;
    }
    previous = slot;
  }
  return first;
}

// The call in an agenda frame, without its callee's number.
Words ArgumentsOf(const Machine& machine, std::int64_t slot);

// A hash of the call in an agenda frame, and of all else but the state that decides its plans.
Hash128 HashCall(const Machine& machine, std::int64_t slot);

// Sets `frame::kFuture` in `first` and its siblings, which `after` follows.
void HashFutures(Machine& machine, std::int64_t first, Hash128 after);

// Fills `machine.tasks_left` with the calls that follow the one in `slot`.
void CollectTasksLeft(Machine& machine, std::int64_t slot);

}  // namespace htn
