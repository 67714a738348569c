// The rules of combat, which are the same for both sides and both tactics, and the defenders, who
// stay at their posts and shoot at the easiest target. Nothing here knows of planning.
#pragma once

#include <cstdint>
#include <vector>

#include "examples/skirmish/forces.h"

namespace skirmish {

inline constexpr double kTickSeconds = 0.25;
inline constexpr double kTimeLimit = 180;  // Blue wins by holding out for this many seconds.
inline constexpr double kRocketRange = 22;
inline constexpr double kPinned = 0.6;  // The suppression at which a unit is of little use.

struct Shot {
  int from = 0;  // Units.
  int to = 0;
  bool rocket = false;
  bool hit = false;
};

class Battle {
 public:
  explicit Battle(std::uint64_t seed) : dice_(seed), forces_(Deploy(dice_)) {}

  const Forces& forces() const { return forces_; }
  const Unit& unit(int index) const { return forces_.units[index]; }
  double time() const { return time_; }
  const std::vector<Shot>& shots() const { return shots_; }  // Those of the last tick.
  int Survivors(bool red) const;
  bool red_won() const { return Survivors(false) == 0; }
  bool over() const { return red_won() || Survivors(true) == 0 || time_ >= kTimeLimit; }
  bool InSight(int who, int target) const;  // And within its weapon's range.

  // Each of these spends a unit's tick, and returns true once the deed is done.
  bool RunTo(int who, int cover);
  bool CloseIn(int who, int target);  // Until it is near enough for a good shot.
  bool Fire(int who, int target);     // A volley of three bursts, or what is left in the magazine.
  bool Reload(int who);
  bool Launch(int who, int target);
  bool Bandage(int who);

  // Breaks off what a unit was doing.
  void Halt(int who);

  // Lets the defenders act, and the tick's shots land all at once.
  void EndTick();

 private:
  double HitChance(int who, int target) const;
  void Defend(int who);
  void Land(const Shot& shot);
  void PassOnRockets(Unit& fallen);

  Dice dice_;
  Forces forces_;
  double time_ = 0;
  std::vector<Shot> in_flight_;
  std::vector<Shot> shots_;
};

}  // namespace skirmish
