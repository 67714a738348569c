// A frame is one call of a task or action: a header, its arguments, then its other locals. Frames
// are never popped, so a choice point keeps the whole call stack by holding one slot. A local is
// assigned once on any path through the search, so backtracking need not restore it.
#pragma once

#include <cstdint>

#include "htn/value.h"

namespace htn::frame {

inline constexpr int kReturnTo = 0;     // The instruction that follows the call,
inline constexpr int kReturnFrame = 1;  // and the frame that it runs in.
inline constexpr int kContext = 2;
inline constexpr int kArguments = 3;

// A frame on the agenda (see agenda.h) has these words before it.
inline constexpr int kCallee = -1;
inline constexpr int kPlace = -2;    // See weight_draw.h.
inline constexpr int kAttempt = -3;  // The traced attempt that listed this call.
inline constexpr int kSibling = -4;  // The next frame in its list, or 0.
inline constexpr int kFuture = -6;   // Two words: a hash of all that follows this call.
inline constexpr int kAgendaWords = 6;

// What a call inherits from its ancestors, packed into the word at `kContext`.
inline constexpr Word kDepthMask = (1 << 28) - 1;  // Unfinished recursive tasks, this one included.
inline constexpr Word kWhole = 1 << 28;            // `pause` is passed over.
inline constexpr Word kInTree = 1 << 29;           // The first plan stands, whatever the objective.
inline constexpr int kAncestorShift = 32;          // The slot of the nearest `Ancestors` record.

}  // namespace htn::frame
