#include "examples/skirmish/forces.h"

#include <array>

namespace skirmish {
namespace {

constexpr Weapon kRifle = {
    .damage = 30, .accuracy = 0.5, .range = 50, .interval = 0.75, .suppression = 0.3};
constexpr Weapon kMachineGun = {
    .damage = 30, .accuracy = 0.6, .range = 55, .interval = 0.5, .suppression = 0.2};
constexpr int kRiflemen = 4;
constexpr double kFoxholeProtection = 0.7;

struct CoverKind {
  char mark;
  const char* name;
  double protection;
};
constexpr std::array<CoverKind, 4> kCoverKinds = {
    {{'R', "start", 0.85}, {'w', "wall", 0.85}, {'s', "sandbags", 0.75}, {'h', "hedge", 0.5}}};

void AddSquad(const std::string& name, int start, int size, Forces& forces) {
  for (int rank = 0; rank < size; ++rank) {
    Unit soldier = {.name = name + std::to_string(rank + 1),
                    .squad = static_cast<int>(forces.squads.size()),
                    .rank = rank,
                    .weapon = kRifle,
                    .magazines = 10,
                    .rockets = rank == size - 1 ? 2 : 0,
                    .bandages = 1};
    TakeCover(soldier, start, forces);
    forces.units.push_back(soldier);
  }
  forces.squads.push_back({name, start});
}

void AddDefenders(Dice& dice, Forces& forces) {
  std::vector<Point> posts = FindMarks('b');
  while (posts.size() > kRiflemen) {
    posts.erase(posts.begin() + dice.Between(0, static_cast<int>(posts.size()) - 1));
  }
  for (int i = 0; i < kRiflemen; ++i) {
    forces.units.push_back({.name = "blue" + std::to_string(i + 1),
                            .kind = Unit::Kind::kBlue,
                            .rank = i,
                            .weapon = kRifle,
                            .pos = posts[i],
                            .protection = kFoxholeProtection,
                            .magazines = 20});
  }
  forces.units.push_back({.name = "bunker",
                          .kind = Unit::Kind::kBunker,
                          .weapon = kMachineGun,
                          .pos = FindMarks('B').front(),
                          .protection = 1,
                          .magazines = 40});
}

}  // namespace

Forces Deploy(Dice& dice) {
  Forces forces;
  for (const CoverKind& kind : kCoverKinds) {
    int number = 0;
    for (const Point spot : FindMarks(kind.mark)) {
      const double wear = 0.1 * dice.Roll();
      forces.covers.push_back(
          {kind.name + std::to_string(++number), kind.mark, spot, kind.protection - wear});
    }
  }
  AddSquad("north", 0, dice.Between(3, 5), forces);
  AddSquad("south", 1, dice.Between(3, 5), forces);
  AddDefenders(dice, forces);
  return forces;
}

void TakeCover(Unit& soldier, int cover, const Forces& forces) {
  soldier.cover = cover;
  soldier.pos = PlaceBehind(forces.covers[cover], soldier);
  soldier.protection = forces.covers[cover].protection;
}

Point PlaceBehind(const Cover& cover, const Unit& soldier) {
  constexpr std::array<double, 5> kAbreast = {0, -1.2, 1.2, -2.4, 2.4};
  return {cover.spot.x, cover.spot.y + kAbreast[soldier.rank]};
}

}  // namespace skirmish
