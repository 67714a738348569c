// One look at one agent: whether its plan stands, and if not, the plan that replaces it.
#pragma once

#include <optional>
#include <vector>

#include "tests/twin/match/past.h"
#include "tests/twin/match/plan.h"
#include "tests/twin/match/rivals.h"

namespace htn::twin {

struct Orders {
  std::vector<Call> tasks;
  bool repeat = false;
  bool restart = false;  // The tasks were given to an agent that was done.
};

// Each function that returns a plan returns none if the agent is to go on as it is.
class Judge {
 public:
  // The arguments must outlive it. An agent that has never planned has an empty, stalled plan.
  Judge(const Situation& now, const Orders& orders, const Plan& plan)
      : now_(now), orders_(orders), plan_(plan), phases_(plan.Phases()) {}

  std::optional<Plan> Look() const;

  // The first two passes of a cooperative round.
  bool StillApplies() const;
  std::optional<Plan> TakeBetterChoice() const { return TakeBetterChoice(node_count()); }

 private:
  // A plan in the making, and the situation after its steps so far.
  struct Draft {
    Plan plan;
    Situation situation;
    std::vector<reference::Chosen> stay_on;  // From the plan that it goes on from.
  };

  void Mark(std::string_view what) const { now_.marks->insert(what); }
  int node_count() const { return static_cast<int>(plan_.nodes.size()); }
  bool IsLive(int node) const;
  bool IsLost(const PlanNode& node) const;
  bool IsBrokenStep(const PlanNode& node) const;
  bool HasOtherTasks() const { return orders_.restart || orders_.tasks != plan_.requested; }
  bool CannotGoOn() const;
  bool IsUninterruptible() const;
  bool MustCoolDown(int node) const;
  int CountAllowedNodes() const;
  // These three judge the nodes before `end`.
  bool HasLostNode(int end) const;
  bool Applies(int end) const;
  std::optional<Plan> TakeBetterChoice(int end) const;
  bool UndoReportedExpects(int begin, int end, State& state) const;
  bool RunSteps(int begin, int end, bool starts_plan, Situation& situation,
                std::vector<std::vector<Write>>* writes = nullptr) const;
  std::optional<Situation> SituationAt(int node) const;

  // judge_drafts.cc
  std::optional<Plan> Replan(bool afresh, bool goes_round) const;
  std::optional<Plan> Resume() const;
  std::optional<Plan> ChangeFrom(int node, const Contest* contest) const;
  Draft BeginDraft() const;
  void TidyUp(int first_dropped, const std::vector<Call>& owed, Draft& draft) const;
  std::vector<Branch> KeepNodesBefore(int node, int option, bool at_pause, Draft& draft) const;
  reference::Ending Search(const std::vector<Branch>& calls, const Contest* contest,
                           Draft& draft) const;
  Plan Seal(Plan plan) const;
  bool IsSameEmptyPlan(const Plan& plan, std::size_t first_new) const;
  bool HasSameSteps(const Plan& plan) const;

  const Situation& now_;
  const Orders& orders_;
  const Plan& plan_;
  const std::vector<Phase> phases_;
};

}  // namespace htn::twin
