// The slow, obvious twin of a match. It looks at every agent on every tick, keeps whole states, and
// works out everything afresh with the reference planner. So where the real match misses a change
// that should have woken an agent, or takes a shortcut that is wrong, their timelines differ.
#pragma once

#include <optional>
#include <set>
#include <vector>

#include "tests/twin/match/judge.h"
#include "tests/twin/match/promises.h"
#include "tests/twin/story/game.h"

namespace htn::twin {

class Match {
 public:
  struct Bar {
    Call call;
    Time length;
    Time until;
    bool stands = true;  // After that, it is kept for its length.
  };

  // An action alongside a method that is begun. One that is over stays, so as not to start again.
  using Side = PlanNode;

  struct Agent {
    bool IsDone() const;

    int number = 0;  // In the story.
    Orders orders;
    Values values;
    Plan plan{.stalled = true};
    std::uint64_t plans_found = 0;
    std::vector<Bar> bars;
    std::vector<Side> sides;
    int quick_tick = -1;         // The latest in which a plan's first step has taken no tick.
    bool is_past_start = false;  // A step has succeeded in a stalled plan that this one restates.
    bool resting = false;
    bool leaving = false;
    // While the match settles:
    int new_plans = 0;
    std::vector<PlanNode> dropped;  // Steps that were under way in a plan that has been replaced.
  };

  // The story may grow as it is played.
  explicit Match(const Story& story) : game_(story) {}

  void Play(const Line& line);

  const Game& game() const { return game_; }
  const Agent& agent(int number) const;
  Situation SituationOf(const Agent& agent);  // In the real world, whatever is promised.
  const Marks& marks() const { return marks_; }
  const std::set<int>& restless_ticks() const { return restless_ticks_; }

 private:
  const Story& story() const { return game_.story(); }
  const Version& VersionOf(int agent, int release) const;
  Agent& Find(int number);
  // Makes true what the others hold, and false what the agent does.
  void ShowHolds(const Agent& agent, Situation& situation) const;
  void Store(int agent, const Fact& fact);
  void Remove(Word object);
  void Join(const Line& line);
  void Order(Agent& agent, const std::vector<Call>& tasks);
  void Push(int release);
  void Reload();
  void Tick(Time elapsed);

  // match_settling.cc
  void Settle();
  void StopAllBrokenSteps();
  bool SettlePlans();
  bool LookAtAll();
  bool Cooperate(const std::vector<Agent*>& agents);
  bool Look(Agent& agent, const Situation& situation);
  bool Adopt(Agent& agent, Plan plan);

  // match_steps.cc
  void RunSteps(Agent& agent, Time elapsed);
  bool StopBrokenSteps(Agent& agent);
  PlanNode::Status Watch(Agent& agent, const PlanNode& step);
  bool TakeQuickStep(Agent& agent);
  void Start(Agent& agent, PlanNode& step, bool only_if_quick);
  Answer CanStart(const Agent& agent, PlanNode& step);
  PlanNode::Status GiveTurn(Agent& agent, PlanNode& step, Time elapsed);
  bool ApplyEffects(Agent& agent, const PlanNode& step);
  void Stop(const Agent& agent, const PlanNode& step, StopCause cause);
  void End(Agent& agent, PlanNode& step, PlanNode::Status status);
  void BarCall(Agent& agent, const Call& call, std::optional<Time> retry_after);

  // match_alongside.cc
  void AddSides(Agent& agent);
  void DropSides(Agent& agent, StopCause cause);
  bool StopBrokenSides(Agent& agent);
  void RunSides(Agent& agent, Time elapsed);

  Game game_;
  int release_ = 0;
  Time now_{0};
  Values world_;
  std::vector<Entry> held_in_round_;  // A hold that a new plan ends lasts until the round is over.
  std::vector<std::optional<Agent>> slots_;  // By the index of the agent's id.
  Marks marks_;
  std::set<int> restless_ticks_;
};

}  // namespace htn::twin
