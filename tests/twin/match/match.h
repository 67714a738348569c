// The slow, obvious twin of a match. It looks at every agent on every tick, keeps whole states, and
// works out everything afresh with the reference planner. So where the real match misses a change
// that should have woken an agent, or takes a shortcut that is wrong, their timelines differ.
#pragma once

#include <optional>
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

  struct Agent {
    bool IsDone() const;

    int number = 0;  // In the story.
    Orders orders;
    Values values;
    Plan plan{.stalled = true};
    std::uint64_t plans_found = 0;
    std::vector<Bar> bars;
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

 private:
  const Story& story() const { return game_.story(); }
  const Version& VersionOf(int agent, int release) const;
  Agent& Find(int number);
  void Store(int agent, const Fact& fact);
  void Remove(Word object);
  void Join(const Line& line);
  void Order(Agent& agent, const std::vector<Call>& tasks);
  void Push(int release);
  void Reload();
  void Tick(Time elapsed);

  // match_settling.cc
  void Settle();
  bool LookAtAll();
  bool Cooperate(const std::vector<Agent*>& agents);
  bool Look(Agent& agent, const Situation& situation);
  bool Adopt(Agent& agent, Plan plan);

  // match_steps.cc
  void RunSteps(Agent& agent, Time elapsed);
  void StopBrokenSteps(Agent& agent);
  void Start(Agent& agent, PlanNode& step);
  void CallBack(Agent& agent, PlanNode& step, bool starting);
  void Stop(const Agent& agent, const PlanNode& step, StopCause cause);
  void Fail(Agent& agent, PlanNode& step);

  Game game_;
  int release_ = 0;
  Time now_{0};
  Values world_;
  std::vector<std::optional<Agent>> slots_;  // By the index of the agent's id.
  Marks marks_;
};

}  // namespace htn::twin
