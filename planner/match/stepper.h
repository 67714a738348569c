// Starts, runs and stops agents' steps through the game, and applies their effects.
//
// The game may change anything from within a call, even the objects' numbers. So only the game's
// words are held across one.
//
//   stepper.cc            the steps of a plan
//   stepper_runs.cc       one run of an action, whether it is a step or goes alongside
//   stepper_alongside.cc  the actions alongside a method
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
  // Ends the steps whose `until` holds, whose `while` has broken, or whose objects are gone.
  void StopBrokenSteps();
  // Each agent takes its next step if that needs no tick. Returns whether any did.
  bool TakeQuickSteps();
  // Moves the clock on, gives each agent's steps their turn, and then ends bars and rests. Returns
  // the agents who have run out of steps.
  std::vector<AgentId> Advance(Time elapsed);

  // The agent has a new plan, and has got this far with it. Its steps under way go on if the plan
  // is ready for them. Returns whether any others are left for `StopDropped`.
  bool TakePlan(Actor& actor, Progress progress);
  void StopDropped(Actor& actor);

 private:
  // `kReached` is for an `until` that holds.
  enum class Verdict : std::uint8_t { kHolds, kReached, kFalse, kLost, kError };

  // stepper.cc
  void SortBusy();
  Actor& BusyActor(std::size_t place, Actor::Part part);
  void NoticeChanges(Actor& actor);
  void JudgeDoubtedRuns();
  void JudgeRuns(Actor& actor);
  void AdvanceActor(Actor& actor, Time elapsed);
  void AdvanceRun(Actor& actor, Run& run, Time elapsed);
  void AdvanceAll(Actor& actor, Time elapsed);
  bool TakeQuickStep(Actor& actor);
  void Start(Actor& actor, int position, bool only_if_quick);
  void Abort(Actor& actor, int position, client::StopCause cause, Progress::Next how);
  void Succeed(Actor& actor, const Run& run);
  void End(Actor& actor, const Run& run, Progress::Next how);
  void NoteEnd(Actor& actor);
  void Bar(Actor& actor, const Run& run);
  void RingAlarms();

  // stepper_runs.cc
  static bool Exists(const Actor& actor, Words call);
  static client::StopCause CauseOf(Verdict verdict);
  bool IsBound(const Actor& actor, const Run& run);
  Verdict CanStart(Actor& actor, Run& run);
  Verdict Watch(Actor& actor, const Run& run);
  client::StepStatus CallGame(Actor& actor, Run& run);
  void Stop(const Actor& actor, const Run& run, client::StopCause cause);
  ActiveStep Describe(const Actor& actor, const Run& run) const;
  Verdict Evaluate(Actor& actor, ActionPart part, const Run& run);
  bool ApplyEffects(Actor& actor, const Run& run);

  // stepper_alongside.cc
  void AddAlongside(Actor& actor);
  void DropAlongside(Actor& actor, client::StopCause cause);
  void JudgeAlongside(Actor& actor, SideRun& side);
  void AdvanceAlongside(Actor& actor, Time elapsed);

  Cast& cast_;
  bool has_consequences_ = false;  // A run has ended with effects, or may have ended a hold.
  std::uint64_t removals_seen_ = 0;
  bool steps_read_world_ = false;  // Those of some actor may.
  std::vector<Word> scratch_;
  std::vector<Word> effects_;
};

}  // namespace htn::match
