// One agent's plan as it is being carried out: which steps have run, and which may.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "client/runner/vocabulary.h"
#include "htn/runner.h"
#include "htn/stream.h"

namespace htn::client {

class AgentPlan {
 public:
  using State = PlannedStep::State;

  struct Run {
    std::uint64_t number = 0;
    Seconds elapsed{0};
    Seconds timeout{0};
  };
  struct Step {
    int call = 0;    // Into the calls.
    int waits = -1;  // Into the waits; -1 if it simply follows the step before.
    State state = State::kWaiting;
    bool news = false;            // It has succeeded since the planner was last told.
    std::uint64_t judged_at = 0;  // See `Cast::revision`.
    Run run;
  };

  // Becomes the plan that the planner offers, reusing its memory. Fails if that is malformed.
  bool Read(const Vocabulary& vocabulary, const Numbering& numbering, const wire::TickReply& reply,
            std::size_t update);

  // This plan was made when the planner last heard of `old`. Counts the steps that have succeeded
  // since then as its own, or fails if it does not begin with them.
  bool CatchUpWith(const Vocabulary& vocabulary, const AgentPlan& old);
  // Takes over `old`'s running steps where it could start the same ones now. The others stay
  // running in `old`.
  void TakeRunningSteps(const Vocabulary& vocabulary, AgentPlan& old);

  Word number() const { return number_; }
  const std::string& token() const { return token_; }
  int size() const { return static_cast<int>(steps_.size()); }
  int abort_steps() const { return abort_steps_; }
  Step& step(int position) { return steps_[position]; }
  const Step& step(int position) const { return steps_[position]; }
  const Word* call(int position) const { return &calls_[steps_[position].call]; }

  // Only steps from `begin` up to `end` can be running or ready.
  int begin() const { return finished_; }
  int end() const;
  bool IsReady(int position) const;  // It is waiting, but for no other step.
  // A step is running, or one is left and none has failed.
  bool has_work() const;

  void Succeed(int position);
  void Fail(int position);

  Progress TakeProgress();  // After which no step is news.

 private:
  // The ready step that makes the same call as `old`'s step.
  std::optional<int> FindReady(const Vocabulary& vocabulary, const AgentPlan& old,
                               int theirs) const;

  Word number_ = 0;
  std::string token_;
  std::vector<Word> calls_;
  std::vector<Word> waits_;  // As in `Result`.
  std::vector<Step> steps_;
  int abort_steps_ = 0;
  int finished_ = 0;  // The first step that has not succeeded.
  int told_ = 0;      // The same when the planner was last told.
  bool failed_ = false;
};

}  // namespace htn::client
