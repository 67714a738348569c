// Asks the game for sensed values. An agent keeps those that it has been given, and asks for them
// again twice a second, after each step, with new tasks, and when the game says that they are
// stale. A value with `every` has its own rate in place of the first two. What has not been read
// since the search for its plan is then dropped, and asked for when it is next read.
#pragma once

#include "planner/match/cast.h"

namespace htn::match {

// A poll is due this much early, so that one with `every: 0` comes in the very next tick.
inline constexpr Time kPollLead{1};

// Adds these entries, in the game's words, to what the agent knows. Returns false if the game could
// not give one of them.
bool Sense(Cast& cast, Actor& actor, Words entries);

// Has its values asked for again in the next `RefreshSenses`. `which` has bits of `Stale`.
void MarkSensesStale(Cast& cast, Actor& actor, int which);
// With `stay_stale`, the next call asks for them once more, and polls are left to that call.
void RefreshSenses(Cast& cast, bool stay_stale);

// Sets the agent's next poll, if it needs one. Agents' polls are spread over the
// period.
void SchedulePoll(Cast& cast, Actor& actor);

}  // namespace htn::match
