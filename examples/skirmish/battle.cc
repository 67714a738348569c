#include "examples/skirmish/battle.h"

#include <algorithm>
#include <utility>

namespace skirmish {
namespace {

using Activity = Unit::Activity;

constexpr double kSpeed = 4;              // Metres a second.
constexpr double kPointBlank = 5;         // Cover is no use against a shot from this near.
constexpr double kAssaultRange = 4;       // Where a soldier that closes in stops.
constexpr double kBeatenZone = 5;         // A burst suppresses everyone this near to its target.
constexpr double kRecovery = 0.2;         // Suppression that wears off each second.
constexpr double kSuppressedAim = 0.12;   // What is left of a fully suppressed unit's accuracy.
constexpr double kRocketAccuracy = 0.85;  // Unsuppressed.
constexpr int kBurst = 3;                 // Rounds.
constexpr int kVolley = 3 * kBurst;

// Spends a tick on something that takes `seconds`, and returns whether that finished it.
bool Spend(Unit& unit, Activity activity, double seconds) {
  if (std::exchange(unit.activity, activity) != activity) unit.progress = 0;
  unit.progress += kTickSeconds;
  if (unit.progress < seconds) return false;
  unit.progress = 0;
  return true;
}

// Runs for a tick, and returns whether the unit has arrived.
bool Run(Unit& unit, Point to) {
  if (unit.route.empty() || unit.route.front() != to) unit.route = FindPath(unit.pos, to);
  unit.cover = kNone;
  unit.protection = 0;
  for (double left = kSpeed * kTickSeconds; !unit.route.empty(); unit.route.pop_back()) {
    const double leg = Distance(unit.pos, unit.route.back());
    if (leg > left) {
      unit.pos = Between(unit.pos, unit.route.back(), left / leg);
      return false;
    }
    unit.pos = unit.route.back();
    left -= leg;
  }
  return true;
}

double Steadiness(const Unit& unit) { return 1 - (1 - kSuppressedAim) * unit.suppression; }

}  // namespace

int Battle::Survivors(bool red) const {
  return std::ranges::count_if(forces_.units,
                               [red](const Unit& one) { return one.red() == red && one.alive(); });
}

bool Battle::InSight(int who, int target) const {
  return Distance(unit(who).pos, unit(target).pos) <= unit(who).weapon.range &&
         ClearView(unit(who).pos, unit(target).pos);
}

bool Battle::RunTo(int who, int cover) {
  Unit& soldier = forces_.units[who];
  if (!Run(soldier, PlaceBehind(forces_.covers[cover], soldier))) return false;
  TakeCover(soldier, cover, forces_);
  return true;
}

bool Battle::CloseIn(int who, int target) {
  const Point to = unit(target).pos;
  return Distance(unit(who).pos, to) <= kAssaultRange || Run(forces_.units[who], to);
}

bool Battle::Fire(int who, int target) {
  Unit& shooter = forces_.units[who];
  if (shooter.rounds == 0 || !InSight(who, target)) return true;
  if (!Spend(shooter, Activity::kFiring, shooter.weapon.interval)) return false;
  shooter.rounds -= kBurst;
  in_flight_.push_back({.from = who, .to = target, .hit = dice_.Roll() < HitChance(who, target)});
  return shooter.rounds % kVolley == 0;
}

bool Battle::Reload(int who) {
  Unit& shooter = forces_.units[who];
  if (shooter.magazines == 0 || !Spend(shooter, Activity::kReloading, 2)) return false;
  --shooter.magazines;
  shooter.rounds = kMagazine;
  return true;
}

bool Battle::Launch(int who, int target) {
  Unit& gunner = forces_.units[who];
  if (gunner.rockets == 0 || !Spend(gunner, Activity::kAiming, 2.5)) return false;
  --gunner.rockets;
  const bool hit = dice_.Roll() < kRocketAccuracy * Steadiness(gunner);
  in_flight_.push_back({.from = who, .to = target, .rocket = true, .hit = hit});
  return true;
}

bool Battle::Bandage(int who) {
  Unit& soldier = forces_.units[who];
  if (soldier.bandages == 0 || !Spend(soldier, Activity::kBandaging, 3)) return false;
  --soldier.bandages;
  soldier.hp = std::min(100, soldier.hp + 30);
  return true;
}

void Battle::Halt(int who) { forces_.units[who].activity = Activity::kIdle; }

void Battle::EndTick() {
  for (int who = 0; who < std::ssize(forces_.units); ++who) {
    if (!unit(who).red() && unit(who).alive()) Defend(who);
  }
  for (Unit& one : forces_.units) {
    one.suppression = std::max(0.0, one.suppression - kRecovery * kTickSeconds);
  }
  shots_ = std::exchange(in_flight_, {});
  for (const Shot& shot : shots_) Land(shot);
  time_ += kTickSeconds;
}

double Battle::HitChance(int who, int target) const {
  const Unit& shooter = unit(who);
  const double distance = Distance(shooter.pos, unit(target).pos);
  const double exposure = distance <= kPointBlank ? 1 : 1 - unit(target).protection;
  const double nearness = 1 - 0.9 * distance / shooter.weapon.range;
  return shooter.weapon.accuracy * nearness * exposure * Steadiness(shooter);
}

void Battle::Defend(int who) {
  if (unit(who).rounds == 0) {
    Reload(who);
    return;
  }
  int easiest = kNone;
  for (int target = 0; target < std::ssize(forces_.units); ++target) {
    if (!unit(target).red() || !unit(target).alive() || !InSight(who, target)) continue;
    if (easiest == kNone || HitChance(who, target) > HitChance(who, easiest)) easiest = target;
  }
  if (easiest != kNone) Fire(who, easiest);
}

void Battle::Land(const Shot& shot) {
  const Weapon& weapon = unit(shot.from).weapon;
  Unit& target = forces_.units[shot.to];
  for (Unit& near : forces_.units) {
    if (near.red() != target.red() || Distance(near.pos, target.pos) > kBeatenZone) continue;
    const double shock = shot.rocket ? 1 : weapon.suppression;
    near.suppression = std::min(1.0, near.suppression + (&near == &target ? shock : shock / 2));
  }
  if (shot.hit) target.hp = shot.rocket ? 0 : std::max(0, target.hp - weapon.damage);
  if (!target.alive()) PassOnRockets(target);
}

void Battle::PassOnRockets(Unit& fallen) {
  for (Unit& mate : forces_.units) {
    if (mate.squad == fallen.squad && mate.alive())
      mate.rockets += std::exchange(fallen.rockets, 0);
  }
}

}  // namespace skirmish
