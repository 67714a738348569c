// Soldiers, 200 enemies who wander and 4,000 covers. A soldier sees an enemy within 30, unless a
// hedge is between them. One enemy is replaced on every tenth tick.
#include "absl/container/flat_hash_map.h"
#include "bench/match/game.h"

namespace htn::bench {
namespace {

class Squads final : public Game {
 public:
  Squads(client::Runner& runner, double scale)
      : Game(runner, scale), enemies_(Spawn("Enemy", pos_, 200)), soldiers_(Scaled(10'000)) {
    const auto protection = runner.FindTable<double, 1>("protection");
    for (const Thing& cover : Spawn("Cover", runner.FindTable<Vec3, 1>("spot"), 4000))
      runner.SetWorld(protection(cover.id), Draw(0, 1));
    runner.BindAction("run_to", [this](const client::ActiveStep& step) {
      Approach(soldiers_[step.agent.index].place, step.Get<Vec3>(0), 0.4);
      return client::StepStatus::kRunning;
    });
    runner.BindAction("fire", Lasting(1));
    runner.BindAction("reload", Lasting(2));
    runner.BindSensed<bool, 1>("sees", [this](client::AgentId soldier, client::Symbol enemy) {
      return Sees(soldiers_[soldier.index].place, enemy_places_[enemy.word]);
    });
    const auto objective = runner.FindVariable<Vec3>("objective");
    for (Soldier& soldier : soldiers_) {
      soldier = {runner.AddAgent("live", {.repeat = true}), Anywhere()};
      runner.Set(soldier.id, objective, Anywhere());
    }
  }

  void Move() override {
    for (Thing& enemy : enemies_) {
      Jitter(enemy.place, 0.5);
      enemy_places_[enemy.id.word] = enemy.place;
    }
  }

  void Report() override {
    for (const Thing& enemy : enemies_) runner_.SetWorld(pos_(enemy.id), enemy.place);
    for (const Soldier& soldier : soldiers_) runner_.Set(soldier.id, here_, soldier.place);
    if (++ticks_ % 10 != 0) return;
    Thing& enemy = enemies_[ticks_ / 10 % enemies_.size()];
    runner_.RemoveObject(enemy.id);
    enemy_places_.erase(enemy.id.word);
    enemy = Spawn("Enemy", pos_);
    enemy_places_[enemy.id.word] = enemy.place;
  }

 private:
  struct Soldier {
    client::AgentId id;
    Vec3 place;
  };

  static bool Sees(const Vec3& from, const Vec3& to) {
    constexpr double kBetweenHedges = 100;
    return SquareDistance(from, to) < 30 * 30 &&
           std::floor(from[0] / kBetweenHedges) == std::floor(to[0] / kBetweenHedges);
  }

  const client::Field<Vec3> here_ = runner_.FindVariable<Vec3>("here");
  const client::Table<Vec3, 1> pos_ = runner_.FindTable<Vec3, 1>("pos");
  std::vector<Thing> enemies_;
  std::vector<Soldier> soldiers_;
  absl::flat_hash_map<Word, Vec3> enemy_places_;
  std::size_t ticks_ = 0;
};

}  // namespace

std::unique_ptr<Game> MakeSquads(client::Runner& runner, double scale) {
  return std::make_unique<Squads>(runner, scale);
}

}  // namespace htn::bench
