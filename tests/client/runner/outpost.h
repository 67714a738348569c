// A whole game for outpost/outpost.htn.yaml, written as a user would: it reports what it owns in
// every frame, calls only `Tick`, and knows nothing of plans. Raiders come, roam and die, items
// come and go, doors swing shut, actions fail, settlers are replaced, and the match is reloaded.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <random>
#include <string>
#include <vector>

#include "htn/runner.h"

namespace htn::client {

class Outpost {
 public:
  Outpost(std::shared_ptr<PlannerLink> planner, const RunnerOptions& options, unsigned seed);

  void PlayFrame();  // Of 0.1 s.
  double ShareWithoutAStep() const { return 1.0 * ticks_without_a_step_ / agent_ticks_; }

  Runner runner;
  std::map<std::string, int> successes;  // By action.
  std::vector<std::string> faults;       // What the domain's author did not mean.
  std::vector<std::string> history;

 private:
  struct Settler {
    AgentId id;
    Vec3 at;
    std::int64_t hp = 100;
    std::int64_t rounds = 6;
    int last_throw = -1000;  // A frame.
    int next_post = 0;
    bool is_cut_short = false;        // What cannot be interrupted has just been replaced.
    std::vector<std::string> called;  // The actions whose callbacks have run in this frame.
  };
  struct Thing {
    Symbol id;
    Vec3 at;
    Vec3 goal;  // Of a raider.
    std::int64_t health = 100;
    int lain_for = 0;  // Frames.
  };
  struct Door {
    Symbol id;
    double x = 0;
    int open_until = 0;  // A frame.
  };
  using Act = std::function<StepStatus(Settler&, const ActiveStep&)>;

  void BindActions();
  void Bind(const std::string& action, Act act);
  void BindTimed(const std::string& action, double seconds, double failure_chance = 0,
                 std::function<void(Settler&, const ActiveStep&)> finish = nullptr);
  void AddSettler(std::size_t slot);
  void Spawn();
  void MoveRaiders();
  void Report();
  void ReviewSteps();
  void ReviewClaims();
  void Take(Symbol item);
  void Hurt(Symbol raider, int damage);
  bool Move(Vec3& at, const Vec3& goal, double reach) const;
  Vec3 Anywhere();
  bool Chance(double chance) { return random_() < chance * std::mt19937::max(); }
  void Write(AgentId agent, const std::string& what);
  void Fault(AgentId agent, const std::string& what);

  std::mt19937 random_;
  std::vector<Settler> settlers_;
  std::vector<Thing> raiders_;
  std::vector<Thing> items_;
  std::vector<Door> doors_;
  int frame_ = 0;
  int spawned_ = 0;
  int agent_ticks_ = 0;
  int ticks_without_a_step_ = 0;
};

}  // namespace htn::client
