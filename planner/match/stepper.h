// Starts, runs and stops agents' steps through the game, and applies their effects.
//
// The game may change anything from within a call, even the objects' numbers. So only the game's
// words are held across one.
#pragma once

#include <cstdint>
#include <vector>

#include "planner/match/cast.h"

namespace htn::match {

class Stepper {
 public:
  explicit Stepper(Cast& cast) : cast_(cast) {}

  // Stops the steps of agents who have been removed, and drops those agents.
  void Dismiss();
  // Stops the steps whose `while` has broken, or whose objects are gone.
  void StopBrokenSteps();
  // Moves the clock on, gives each agent's steps their turn, and then ends bars and rests. Returns
  // the agents who have run out of steps.
  std::vector<AgentId> Advance(Time elapsed);

  // The agent has a new plan, and has got this far with it. Its steps under way go on if the plan
  // is ready for them. Returns whether any others are left for `StopDropped`.
  bool TakePlan(Actor& actor, Progress progress);
  void StopDropped(Actor& actor);

 private:
  enum class Verdict : std::uint8_t { kHolds, kFalse, kLost, kError };

  void SortBusy();
  void NoticeChanges(Actor& actor);
  void JudgeRuns(Actor& actor);
  void AdvanceActor(Actor& actor, Time elapsed);
  void Start(Actor& actor, int position);
  void CallBack(Actor& actor, int position);
  void Abort(Actor& actor, int position, client::StopCause cause, Progress::Next how);
  void End(Actor& actor, int position, const ShortList& call, Progress::Next how);
  void Stop(const Actor& actor, const Run& run, client::StopCause cause);
  ActiveStep Describe(const Actor& actor, const Run& run) const;
  Verdict Evaluate(Actor& actor, ActionPart part, const ShortList& call);
  bool ApplyEffects(Actor& actor, const ShortList& call);
  void RingAlarms();

  Cast& cast_;
  std::vector<Word> scratch_;
  std::vector<Word> effects_;
};

}  // namespace htn::match
