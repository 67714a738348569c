// Who is on the battlefield, and how a seed deploys them.
#pragma once

#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "examples/skirmish/map.h"

namespace skirmish {

inline constexpr int kNone = -1;
inline constexpr int kMagazine = 30;

// Repeats on every platform, which the standard distributions do not.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  double Roll() { return static_cast<double>(engine_() >> 11) * 0x1p-53; }  // From 0 up to 1.
  int Between(int least, int most) { return least + static_cast<int>(Roll() * (most - least + 1)); }

 private:
  std::mt19937_64 engine_;
};

struct Weapon {
  int damage = 0;          // Of a burst that hits.
  double accuracy = 0;     // The chance of that, at no distance and in the open.
  double range = 0;        // Metres.
  double interval = 0;     // Seconds for each burst.
  double suppression = 0;  // What a burst adds, hit or miss.

  double firepower() const { return damage * accuracy / interval; }
};

struct Cover {
  std::string name;
  char kind = 0;  // Its mark on the map.
  Point spot;
  double protection = 0;  // The share of hits that it stops.
};

struct Unit {
  enum class Kind { kRed, kBlue, kBunker };
  enum class Activity { kIdle, kFiring, kReloading, kAiming, kBandaging };

  bool alive() const { return hp > 0; }
  bool red() const { return kind == Kind::kRed; }

  std::string name;
  Kind kind = Kind::kRed;
  int squad = kNone;
  int rank = 0;  // Its position in the squad.
  Weapon weapon;
  Point pos;
  int cover = kNone;
  double protection = 0;
  int hp = 100;
  int rounds = kMagazine;
  int magazines = 0;
  int rockets = 0;
  int bandages = 0;
  double suppression = 0;  // From 0 to 1.

  std::vector<Point> route;  // What is left of it, the next point last.
  Activity activity = Activity::kIdle;
  double progress = 0;  // Seconds spent on `activity`.
};

struct Squad {
  std::string name;
  int start = 0;  // A cover.
};

struct Forces {
  std::vector<Cover> covers;
  std::vector<Squad> squads;
  std::vector<Unit> units;
};

// Two red squads of 3 to 5, against a bunker and riflemen at some of the posts.
Forces Deploy(Dice& dice);

// Puts a soldier behind a cover, or says where it would be.
void TakeCover(Unit& soldier, int cover, const Forces& forces);
Point PlaceBehind(const Cover& cover, const Unit& soldier);

}  // namespace skirmish
