// Gets agents their plans, from the replanner in this process or from a remote one, and tells the
// game what has changed.
//
//   director.cc         answers, and planning in this process
//   director_remote.cc  ticks for a server, and its late replies
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "htn/stream.h"
#include "planner/match/stepper.h"

namespace htn::match {

class Director {
 public:
  Director(Cast& cast, Stepper& stepper) : cast_(cast), stepper_(stepper) {}

  // Cooperative agents could change each other's minds for ever. So once an agent has had several
  // new plans, the match counts as settled until this is called again.
  void BeginSettling();
  bool is_restless() const { return is_restless_; }

  // Takes in what the game has changed, so that plans can be judged. With `senses_stay_stale`, the
  // values that it asks for again are asked for once more next time.
  void Prepare(bool senses_stay_stale = false);
  // Calls the stop hooks and observers that new plans are owed. Returns whether there were any.
  bool Announce();

  // Once the plans are settled and announced. Returns whether there were any.
  bool TakeQuickSteps();

  // Announces that the agent is done, if it is and the game does not know yet.
  void NoteIfDone(Actor& actor);

  // Prepares, plans and announces until nothing changes, `steps` are spent or `has_time` is false.
  // Of those, long searches get at most `long_steps`. Returns whether every agent has its answer.
  bool Settle(std::int64_t steps, std::int64_t long_steps, absl::FunctionRef<bool()> has_time);

  // One tick is in flight at a time, and changes gather meanwhile.
  bool HasUnsent() const;
  // The planner has lost the match, so no agent waits for its reply, and it is to be told
  // everything.
  void StartOver();
  // `versions` are the server's, for each domain.
  void WriteTick(std::span<const std::string> versions, Tick& tick);
  // The reply to that tick. After an error the planner must be told everything again.
  absl::Status TakeReply(std::span<const Update> updates, bool is_unsettled);

 private:
  struct Change {
    AgentId agent;
    Outcome outcome;
    Reason reason;
    std::string message;
  };
  struct Question {
    AgentId agent;
    std::vector<Word> entries;  // In the game's words.
  };

  void HearOfPlan(Actor& actor, const Result& result, Progress progress);
  void HearOther(Actor& actor, const Result& result);
  void Tell(Actor& actor, const Result& result);
  void AnswerQuestions();

  std::vector<AgentId> ReleaseHeld();
  void GoOnWithoutReply();
  void WriteEverything(Tick& tick);
  static void WriteActor(Actor& actor, Changes& changes);
  absl::Status TakeUpdate(Actor& actor, const Update& update);

  Cast& cast_;
  Stepper& stepper_;
  std::uint64_t settling_ = 1;
  bool is_restless_ = false;
  std::vector<Change> changes_;
  std::vector<AgentId> with_dropped_steps_;
  std::vector<Question> questions_;

  bool may_hold_edits_ =
      false;  // The remote planner has yet to judge every plan that it was given.
};

}  // namespace htn::match
