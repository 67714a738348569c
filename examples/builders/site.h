// The building site. It keeps its own books, so it would notice two workers racing for a pile,
// or a load too many. Nothing here knows of planning.
#pragma once

#include <complex>
#include <string>
#include <vector>

namespace builders {

inline constexpr double kTickSeconds = 0.5;

using Point = std::complex<double>;  // Metres east and north of the house.

struct Part {
  std::string name;
  std::string material;  // No other part's.
  int needs = 0;
  int shifts = 0;  // Of building.
  int delivered = 0;
  int shifts_done = 0;

  bool stands() const { return shifts_done >= shifts; }
};

struct Pile {
  std::string name;
  int part = 0;  // The one that it has material for.
  int left = 0;
  Point spot;
  bool is_sought = false;  // A worker has walked toward it in this tick.
};

struct Worker {
  std::string name;
  Point pos;
  int load = 0;
  int load_for = 0;  // A part.
};

class Site {
 public:
  const std::vector<Part>& parts() const { return parts_; }
  const std::vector<Pile>& piles() const { return piles_; }
  const std::vector<Worker>& workers() const { return workers_; }
  bool Ready(int part) const;  // To be built.
  bool finished() const { return parts_.back().stands(); }
  int races() const { return races_; }  // The times that a second worker has sought a pile.
  int surplus() const;                  // Material that was delivered and not needed.
  std::string Picture() const;

  void BeginTick();
  bool WalkTo(int worker, Point to);  // For a tick. Returns true on arrival.
  bool WalkToPile(int worker, int pile);
  bool Take(int worker, int pile, int amount);
  void Unload(int worker);
  void WorkShift(int part) { ++parts_[part].shifts_done; }
  // Spoils the first pile of thatch that is ever sought, and returns it. Otherwise returns null.
  const Pile* Rain();

 private:
  std::vector<Part> parts_ = {
      {"foundation", "stone", 10, 4}, {"walls", "timber", 12, 6}, {"roof", "thatch", 6, 4}};
  std::vector<Pile> piles_ = {{"quarry", 0, 8, {-14, 3}},   {"ruin", 0, 6, {9, -18}},
                              {"sawmill", 1, 9, {16, 6}},   {"wreck", 1, 8, {-8, 20}},
                              {"reed_bed", 2, 9, {3, -12}}, {"barn", 2, 9, {22, -9}}};
  std::vector<Worker> workers_ = {
      {"worker1", {-2, 0}}, {"worker2", {-1, 0}}, {"worker3", {1, 0}}, {"worker4", {2, 0}}};
  bool rained_ = false;
  int races_ = 0;
};

}  // namespace builders
