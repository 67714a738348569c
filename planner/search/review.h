// Judges an agent's running plan, by the rules of docs/running-plans.md, and builds the plan that
// replaces it.
//
//   review.cc            whether the plan still applies, and what to do if not
//   review_rivals.cc     whether one of its decisions has a better choice in the present state
//   review_building.cc   new plans: from the requested tasks, from one decision on, after a `pause`
//   review_foresight.cc  which better choices a new plan's own steps will bring about
//   review_past.cc       what a new plan remembers, for `stay`, `cooldown` and `resume`
//   review_guard.cc      the questions about a plan that is kept, for asking again quickly
//   review_hindsight.cc  the same question for a plan that came without that list
//
// A better choice for a decision is found by searching for its call and all the calls that follow
// it in the plan's tree, with a `RivalFilter` on the first decision. A new plan runs that same
// search in each state that it predicts, and keeps the list of what it found, so no old state is
// ever needed again. Each question is a routine, which stops whenever the caller has a descent to
// run.
#pragma once

#include <coroutine>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "planner/base/routine.h"
#include "planner/compiler/program.h"
#include "planner/search/descent.h"
#include "planner/search/guard.h"
#include "planner/search/past.h"
#include "planner/search/plan_parts.h"
#include "planner/search/rivals.h"

namespace htn {

class Review {
 public:
  enum class Next : std::uint8_t {
    kDescend,  // Run the descent that has been begun, and call `Continue`.
    kScript,   // Evaluate the agent's script, and call `SetRequested`; or `Conclude`, if it fails.
    kSearch,   // Search for `calls` with recorded code from the machine's state, and `Conclude`.
    // The rest end the review.
    kKeep,
    kReplace,       // With `plan`. `result` is its search's.
    kDoesNotApply,  // The answer to `Options::Review::kApplies`.
    kLeave,         // `result` says what went wrong, and the agent goes on as it is.
    kNeedsFacts,    // The machine says which.
  };

  Review(Descent& descent, const StateLoader& loader) : descent_(descent), loader_(loader) {}

  // The machine is in the agent's first state, and the agent's progress is within its plan. The
  // arguments must last until the end.
  Next Begin(const Program& program, const Agent& agent, const Options& options);
  Next Continue(Descent::End end);
  Next SetRequested(Words calls);
  Next Conclude(const Result& search);

  Words calls() const { return agenda_.calls; }
  std::uint64_t seed() const { return seed_; }
  RunningPlan& plan() { return plan_; }
  const RunningPlan& plan() const { return plan_; }
  const Result& result() const { return result_; }
  Reason reason() const { return reason_; }
  bool Continues() const;
  // The calls for which a plain search gives the new plan, unless there are none.
  std::optional<Words> explained_calls() const;
  // For the answer that has just been given. Returns false if that has no guard.
  bool MakeGuard(const Result& result, Guard& guard);
  // Gives that search the past and the draws that the new plan's had.
  void ListenAsExplained();

 private:
  using Node = RunningPlan::Node;

  static constexpr std::int64_t kStepsPerDescent = 20;  // What beginning one is charged.

  // What a descent must do besides finding a plan for its calls.
  struct Demands {
    bool starts_plan = false;  // Its first step is one that the agent would start.
    bool ends_plan = false;    // The goal must hold after it.
    bool optimizes = false;
    bool filtered = false;  // By `rivals_`.
    bool recorded = false;
    std::int64_t steps = 0;  // If not 0, a budget below the agent's.
    Words places;            // As `Descent::places`.
  };

  // Calls that are to be planned, and where they belong in the tree.
  struct Agenda {
    void Clear();

    std::vector<Word> calls;
    std::vector<int> parents;
    int whole_calls = 0;  // In this many, the first, a `pause` is passed over.
    bool lost = false;    // One of them no longer exists, and is left out.
  };

  // A decision whose rivals a new plan is working out, step by step.
  struct Watched {
    int node;
    ReadSet reads;  // By the latest search for them.
    int first_foreseen = 0;
    int end_foreseen = 0;
  };

  // Awaiting one of these hands `next_` to the caller. It gives whether a plan was found.
  struct Request : std::suspend_always {
    // NOLINTBEGIN(readability-identifier-naming): the language fixes these names.
    void await_suspend(std::coroutine_handle<> waiting) const { review->waiting_ = waiting; }
    bool await_resume() const { return review->found_; }
    // NOLINTEND(readability-identifier-naming)

    Review* review;
  };

  const Domain& domain() const { return program_->domain(); }
  Machine& machine() const { return descent_.machine; }
  Progress progress() const { return agent_->progress; }
  const Code::Option& OptionOf(const RunningPlan& plan, const Node& decision) const;
  std::span<const Code::Option> OptionsOf(const RunningPlan& plan, const Node& decision) const;
  bool IsLive(int node) const;  // A decision that is unfinished, and not a lap that is over.

  // review.cc
  Next Resume(bool found);
  Request Ask(Next next);
  void Listen(const Demands& demands);
  Request Descend(Words calls, const Demands& demands);
  Routine<Next> Judge();
  std::optional<Reason> CauseOfNewPlan() const;
  bool HasLostNode(int end) const;
  Next Keep(Reason reason = Reason::kStillRight);
  Routine<bool> Applies(int end);
  void ListWhiles(int end);
  bool IsWatched(int step, Words call) const;
  Words UnfinishedSteps(int begin, int end);
  void AddStepPart(ActionPart part, int step, Words call);
  void ForEachExpected(int begin, int end,
                       absl::FunctionRef<void(const PlannedWrite&)> visit) const;
  bool UndoReportedExpects(int begin, int end);
  Word Suppose(const PlannedWrite& write, Word value);
  Routine<bool> SkipAhead(int position);
  Routine<int> CountAllowedNodes(int end);

  // review_rivals.cc
  Routine<bool> TakeBetterChoice(int end);
  bool IsAsPredicted() const;
  bool HasRivals(const RunningPlan& plan, int node, bool begun) const;
  bool Interrupts(const RunningPlan::Foreseen& rival) const;
  void ListForeseen(int node, bool expects_are_reported);
  Routine<bool> FindRival(const RunningPlan& plan, int node, bool begun);
  Routine<bool> SearchForRival(const RunningPlan& plan, int node, int option);
  void AppendCall(const RunningPlan& plan, const Node& node, Word callee, bool with_variables,
                  std::vector<Word>& calls) const;
  bool ListAgenda(const RunningPlan& plan, int node, int option, int most_work);
  void Charge(std::int64_t steps);

  // review_building.cc
  Routine<Next> Replan(Reason reason);
  Routine<Next> ResumeAfterPause();
  Routine<bool> ChangeFrom(int node, int option, bool filtered);
  void StartPlan();
  void ListAborts(int first_node, bool with_owed);
  Routine<bool> DropBrokenAborts();
  Routine<bool> RunAborts();
  void KeepClaims();
  void KeepNodesBefore(int node, bool only_open);
  Request Search(bool filtered);
  void AddSearchedPlan(bool goes_on);
  void MarkLaps();
  bool IsSameEmptyPlan(int first_new) const;
  bool HasSameSteps(int old_aborts, int new_aborts) const;

  // review_foresight.cc
  Routine<bool> Foresee(int first_new);
  Routine<bool> ForeseeRivals(Watched& watched, int moment);
  bool MayChange(const Watched& watched, const ReadSet& changes) const;
  ReadSet ApplyWrites(Words& writes, int step, bool only_expected);
  void AddForeseen(int node);

  // review_past.cc
  void RecallPast();
  int CountCoolNodes() const;
  bool IsOver(int node) const;
  void MarkFinishedCalls(std::span<RunningPlan::Extra> calls) const;
  void RememberDropped(std::span<const RunningPlan::Extra> calls);
  void InheritPast(std::span<const int> copies);
  void RememberChoices(int first_new, bool goes_on);

  // review_guard.cc
  bool AddListedCalls(bool starts_plan, Guard& guard) const;
  int EndOfFallibleSteps() const;
  bool AddRivals(int node, Guard::Check check, Guard& guard);

  // review_hindsight.cc
  Routine<bool> IsSameInHindsight();
  Routine<bool> HasRivalInHindsight(int node);
  void TakeBackSteps(int first);

  Descent& descent_;
  const StateLoader& loader_;
  BarFilter bars_;
  RivalFilter rivals_{bars_};
  Past past_;
  Memories memories_;  // The running plan's, up to date.

  const Program* program_ = nullptr;
  const Code* code_ = nullptr;  // Recorded.
  const Agent* agent_ = nullptr;
  const Options* options_ = nullptr;
  const RunningPlan* running_ = nullptr;
  std::vector<NodeState> states_;        // Of the running plan's nodes.
  std::int64_t first_state_ = 0;         // The trail's size then.
  std::uint64_t state_fingerprint_ = 0;  // With the bars.
  std::uint64_t fingerprint_ = 0;        // With the cooldowns too.
  std::uint64_t script_hash_ = 0;
  std::uint64_t seed_ = 0;

  Routine<Next> judging_;
  std::coroutine_handle<> waiting_;
  Next next_ = Next::kKeep;
  bool found_ = false;
  bool is_guardable_ = false;  // The plan is kept in the usual way, with steps left.

  int skipped_to_ = 0;  // The machine's state is the one that this step of the plan would start in.
  // All searches for rivals share one budget, as do all those that foresee them.
  std::int64_t rival_steps_ = 0;
  std::int64_t max_rival_steps_ = 0;
  int rival_option_ = 0;  // The tree node, or the running method, whose call led to a rival.
  double value_to_beat_ = 0;
  int foreseen_moment_ = -1;  // While foreseeing, rivals are all listed for this moment.

  Reason reason_ = Reason::kNone;
  Agenda agenda_;
  RunningPlan plan_;
  Result result_;
  std::string message_;
  std::vector<Word> explained_;
  std::vector<Word> explained_places_;  // One for each of those calls.
  Memories explained_memories_;
  bool is_explained_ = false;

  std::vector<Word> scratch_;  // These only save allocations.
  std::vector<Word> places_;   // Of the calls in `scratch_`, if any step draws.
  std::vector<Word> aborts_;
  std::vector<Word> foreseen_words_;
  std::vector<int> numbers_;
  std::vector<Watched> watched_;
};

}  // namespace htn
