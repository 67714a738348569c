// Red's minds: an agent for each squad and each soldier, tied to a battle through one runner.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "examples/skirmish/battle.h"
#include "examples/skirmish/intent.h"
#include "examples/support/game_loop.h"
#include "htn/runner.h"

namespace skirmish {

enum class Tactic { kSquad, kRush };

class RedForce {
 public:
  RedForce(const htn::examples::GameLoop& loop, Tactic tactic, Battle& battle);
  RedForce(const RedForce&) = delete;  // The runner's callbacks point to this one.
  RedForce& operator=(const RedForce&) = delete;

  // Reports the battle to the planner, and lets each soldier spend a tick on its step.
  absl::Status Tick();

  Intents intents() const;

 private:
  using Symbol = htn::client::Symbol;
  using AgentId = htn::client::AgentId;
  template <typename T, std::size_t KeyCount = 1>
  using Table = htn::client::Table<T, KeyCount>;

  void DescribeField();
  void AddAgents(Tactic tactic);
  void BindSquadActions();
  void BindSoldierActions();
  void Report();
  void ReportSoldier(int who);
  std::string LatestStep(AgentId agent) const;

  const htn::examples::GameLoop& loop_;
  Battle& battle_;
  htn::client::Runner runner_;

  // In the battle's order.
  std::vector<Symbol> covers_;
  std::vector<Symbol> squads_;
  std::vector<Symbol> units_;
  std::vector<AgentId> soldiers_;  // Red's units come first. The fallen have the default id.
  std::vector<AgentId> leaders_;

  const htn::client::Field<Symbol> squad_ = runner_.FindVariable<Symbol>("squad");
  const Table<Symbol> order_ = runner_.FindTable<Symbol, 1>("order");
  const Table<Symbol> goal_ = runner_.FindTable<Symbol, 1>("goal");
  const Table<Symbol> behind_ = runner_.FindTable<Symbol, 1>("behind");
  const Table<htn::client::Vec3> pos_ = runner_.FindTable<htn::client::Vec3, 1>("pos");
  const Table<bool> pinned_ = runner_.FindTable<bool, 1>("pinned");
  const Table<bool, 2> in_sight_ = runner_.FindTable<bool, 2>("in_sight");
  const Table<std::int64_t> hp_ = runner_.FindTable<std::int64_t, 1>("hp");
  const Table<std::int64_t> rounds_ = runner_.FindTable<std::int64_t, 1>("rounds");
  const Table<std::int64_t> magazines_ = runner_.FindTable<std::int64_t, 1>("magazines");
  const Table<std::int64_t> rockets_ = runner_.FindTable<std::int64_t, 1>("rockets");
  const Table<std::int64_t> bandages_ = runner_.FindTable<std::int64_t, 1>("bandages");
};

}  // namespace skirmish
