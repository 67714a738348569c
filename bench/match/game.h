// A small game in which everything moves. At scale 1 it has 10,000 agents on a map that is 2,000
// wide, and other scales keep that density.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "htn/runner.h"

namespace htn::bench {

using client::Vec3;

inline constexpr client::Seconds kFrame{0.1};

inline double SquareDistance(const Vec3& a, const Vec3& b) {
  return (a[0] - b[0]) * (a[0] - b[0]) + (a[1] - b[1]) * (a[1] - b[1]) +
         (a[2] - b[2]) * (a[2] - b[2]);
}

class Game {
 public:
  Game(client::Runner& runner, double scale)
      : runner_(runner), scale_(scale), width_(2000 * std::sqrt(scale)) {}
  virtual ~Game() = default;

  // The game's own part of a frame, which is not timed.
  virtual void Move() = 0;
  // Tells the runner what has changed.
  virtual void Report() = 0;
  // Makes the same choices in plain C++, by looking at every object, and returns a sum of them.
  // Null if the game has no such code.
  virtual std::optional<long> Scan() const { return std::nullopt; }

 protected:
  struct Thing {
    client::Symbol id;
    Vec3 place;
  };

  std::size_t Scaled(double count) const { return std::max<std::size_t>(1, count * scale_); }
  double Draw(double from, double to) { return std::uniform_real_distribution(from, to)(random_); }
  Vec3 Anywhere() { return {Draw(0, width_), 0, Draw(0, width_)}; }
  void Jitter(Vec3& place, double most) {
    place[0] += Draw(-most, most);
    place[2] += Draw(-most, most);
  }

  // Adds an object somewhere, and sets its position.
  Thing Spawn(const char* type, const client::Table<Vec3, 1>& positions) {
    const Thing thing{runner_.AddObject(type, type + std::to_string(spawned_++)), Anywhere()};
    runner_.SetWorld(positions(thing.id), thing.place);
    return thing;
  }
  std::vector<Thing> Spawn(const char* type, const client::Table<Vec3, 1>& positions, int count) {
    std::vector<Thing> things(Scaled(count));
    for (Thing& thing : things) thing = Spawn(type, positions);
    return things;
  }

  static void Approach(Vec3& place, const Vec3& goal, double stride) {
    const double share = std::min(1.0, stride / std::sqrt(SquareDistance(place, goal)));
    place = {place[0] + share * (goal[0] - place[0]), 0, place[2] + share * (goal[2] - place[2])};
  }
  static client::ActionCallback Lasting(double seconds) {
    return [seconds](const client::ActiveStep& step) {
      return step.elapsed.count() < seconds ? client::StepStatus::kRunning
                                            : client::StepStatus::kSucceeded;
    };
  }

  client::Runner& runner_;

 private:
  const double scale_;
  const double width_;
  std::mt19937 random_{1};
  int spawned_ = 0;
};

std::unique_ptr<Game> MakeHorde(client::Runner& runner, double scale);
std::unique_ptr<Game> MakeColony(client::Runner& runner, double scale);
std::unique_ptr<Game> MakeSquads(client::Runner& runner, double scale);

}  // namespace htn::bench
