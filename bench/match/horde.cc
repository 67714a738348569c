// Monsters, 64 players and 500 pieces of food. Everyone moves on every tick, and one piece of food
// is replaced. No step ends, so every new plan is a reaction to the world.
#include "bench/match/game.h"

namespace htn::bench {
namespace {

class Horde final : public Game {
 public:
  Horde(client::Runner& runner, double scale)
      : Game(runner, scale),
        food_(Spawn("Food", spot_, 500)),
        players_(Spawn("Player", pos_, 64)),
        monsters_(Scaled(10'000)) {
    for (const char* action : {"chase", "bite", "walk_to", "eat", "go_home", "roam"}) {
      runner.BindAction(action, [](const auto&) { return client::StepStatus::kRunning; });
    }
    const auto hunger = runner.FindVariable<double>("hunger");
    for (Monster& monster : monsters_) {
      monster = {runner.AddAgent("live", {.repeat = true}), Anywhere(), Draw(0, 100)};
      runner.Set(monster.id, hunger, monster.hunger);
    }
  }

  void Move() override {
    for (Thing& player : players_) Jitter(player.place, 0.5);
    for (Monster& monster : monsters_) Jitter(monster.place, 0.3);
  }

  void Report() override {
    for (const Thing& player : players_) runner_.SetWorld(pos_(player.id), player.place);
    for (const Monster& monster : monsters_) runner_.Set(monster.id, here_, monster.place);
    Thing& food = food_[ticks_++ % food_.size()];
    runner_.RemoveObject(food.id);
    food = Spawn("Food", spot_);
  }

  std::optional<long> Scan() const override {
    const std::vector<Vec3> players = PlacesOf(players_);
    const std::vector<Vec3> food = PlacesOf(food_);
    long sum = 0;
    for (const Monster& monster : monsters_) {
      const int player = Nearest(players, monster.place, 30);
      sum += player < 0 && monster.hunger > 60 ? Nearest(food, monster.place, 80) : player;
    }
    return sum;
  }

 private:
  struct Monster {
    client::AgentId id;
    Vec3 place;
    double hunger;
  };

  static std::vector<Vec3> PlacesOf(const std::vector<Thing>& things) {
    std::vector<Vec3> places(things.size());
    std::ranges::transform(things, places.begin(), &Thing::place);
    return places;
  }

  static int Nearest(const std::vector<Vec3>& places, const Vec3& here, double reach) {
    int best = -1;
    double least = reach * reach;
    for (int i = 0; i < std::ssize(places); ++i) {
      const double square = SquareDistance(here, places[i]);
      if (square >= least) continue;
      least = square;
      best = i;
    }
    return best;
  }

  const client::Field<Vec3> here_ = runner_.FindVariable<Vec3>("here");
  const client::Table<Vec3, 1> pos_ = runner_.FindTable<Vec3, 1>("pos");
  const client::Table<Vec3, 1> spot_ = runner_.FindTable<Vec3, 1>("spot");
  std::vector<Thing> food_;
  std::vector<Thing> players_;
  std::vector<Monster> monsters_;
  std::size_t ticks_ = 0;
};

}  // namespace

std::unique_ptr<Game> MakeHorde(client::Runner& runner, double scale) {
  return std::make_unique<Horde>(runner, scale);
}

}  // namespace htn::bench
