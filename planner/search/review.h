// Judges an agent's running plan, by the rules of docs/running-plans.md, and assembles the plan
// that replaces it. Each question is one descent; the caller runs it, and reports back.
//
//   applies?   the methods' `while`, the rest of the step under way, then the later steps
//   is best?   the finished steps' writes are taken back, and a `Follower` searches from there;
//              under an optimising objective, the plan's value there is set against the best
//   aborts     each `on_abort` action in turn, leaving its effects for the search that follows
#pragma once

#include <cstdint>
#include <vector>

#include "htn/planner.h"
#include "planner/compiler/program.h"
#include "planner/search/descent.h"
#include "planner/search/follower.h"
#include "planner/search/plan_parts.h"

namespace htn {

class Review {
 public:
  enum class Next : std::uint8_t {
    kDescend,  // Run the descent that has been begun, and call `Continue`.
    kScript,   // Evaluate the agent's script, and call `SetRequested`; or `Conclude`, if it fails.
    kSearch,   // Search for `calls` with recorded code from the machine's state, and `Conclude`.
    kKeep,
    kReplace,       // With `plan`.
    kDoesNotApply,  // The answer to `Options::Review::kApplies`.
    kLeave,         // The search's result stands, and the agent goes on as it is.
    kNeedsFacts,    // The machine says which.
  };

  Review(Descent& descent, const StateLoader& loader) : descent_(descent), loader_(loader) {}

  // The machine is in the agent's first state, and the agent's progress is within its plan. The
  // arguments must last until the end.
  Next Begin(const Program& program, const Agent& agent, const Options& options);
  Next Continue(Descent::End end);
  Next SetRequested(Words calls);
  Next Conclude(const Result& search);

  Words calls() const { return calls_; }
  const RunningPlan& plan() const { return plan_; }
  Reason reason() const { return reason_; }
  bool Continues();

 private:
  enum class Question : std::uint8_t {
    kApplies,
    kFollowsResumed,
    kFollows,
    kValue,
    kBestValue,
    kAborts
  };

  const Domain& domain() const { return program_->domain(); }
  void AppendRemaining(int end, std::vector<Word>& calls) const;
  Words RemainingSteps();
  Words RequestedAfter(const RunningPlan& plan, int finished) const;
  bool OnlyRepeats(Words steps);
  bool MayBeFinished(Words writes) const;
  bool HasSameTasks() const;
  std::uint64_t PredictedFingerprint() const;

  Next Descend(Question question, Words calls);
  Next AskApplies();
  Next AskIsBest();
  Next AskFollows(Question question);
  void TakeBackWrites(bool before_pause);
  Next Keep(Reason reason = Reason::kStillRight);
  Next GoOn();
  Next Replace(Reason reason);
  Next NextAbort();
  void StartPlan();

  Descent& descent_;
  const StateLoader& loader_;
  Follower follower_;
  const Program* program_ = nullptr;
  const Agent* agent_ = nullptr;
  const Options* options_ = nullptr;
  const RunningPlan* running_ = nullptr;
  std::int64_t first_state_ = 0;  // The trail's size then.
  std::uint64_t fingerprint_ = 0;
  std::uint64_t script_hash_ = 0;

  Question question_ = Question::kApplies;
  Reason reason_ = Reason::kNone;
  double running_value_ = 0;  // Of the running plan, under an optimising objective.
  std::vector<Word> scratch_calls_;
  Words aborts_;  // Yet to be tried.
  Words calls_;
  RunningPlan plan_;
  std::vector<RunningPlan::Span> spans_;
  std::vector<PlannedWrite> undone_;
};

}  // namespace htn
