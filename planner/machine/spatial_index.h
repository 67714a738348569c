// Finds the objects near a point, by a table of their positions.
//
// A query can always look at every position. Once queries of about one radius have done that a few
// times, they get a grid with cells of that size, which lasts until the table or the objects
// change. The grid wraps round, so it needs no bounds. Every way gives the same objects.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "htn/value.h"
#include "planner/machine/vacancies.h"

namespace htn {

// With numbers up to this, no distance overflows, and neither does a short formula of them.
inline constexpr double kModest = 1e15;

using Point = std::array<double, 3>;

// The positions of the objects from `first` to `last`. That of object n is at `table + 3 * n`.
struct PositionTable {
  Point of(Word object) const {
    const Word* const words = table + 3 * object;
    return {ToFloat(words[0]), ToFloat(words[1]), ToFloat(words[2])};
  }

  const Word* table;
  Word first;
  Word last;
  const Vacancies* vacancies;
};

class SpatialIndex {
 public:
  SpatialIndex(int table_variable, int object_type) : variable(table_variable), type(object_type) {}

  // Writes the objects that are within `radius` of `centre`, and perhaps some that are a hair
  // further, in descending order. Returns their end. If a coordinate is not modest, that is all the
  // objects. `out` has room for them all, and one more.
  Word* Find(const PositionTable& positions, const Point& centre, double radius, Word* out);
  // The same, without the index.
  static Word* Scan(const PositionTable& positions, const Point& centre, double radius, Word* out);
  // About how far apart neighbours are.
  double Spacing(const PositionTable& positions);

  void Forget() { is_measured_ = false; }
  std::int64_t bytes() const;

  const int variable;
  const int type;

 private:
  struct Item {
    Point position;
    Word object;
  };
  struct Grid {
    std::int64_t CellOf(double coordinate) const;

    int scale = 0;           // Its cells are 2 to this power wide.
    double inverse = 0;      // Of that width.
    std::int64_t waste = 0;  // Positions that queries have looked at for want of it.
    bool is_built = false;
    std::vector<std::int32_t> starts;  // Of each cell's items, row by row.
    std::vector<Item> items;
  };

  void Measure(const PositionTable& positions);
  Grid& GridFor(double radius);
  void Build(Grid& grid) const;

  bool is_measured_ = false;
  bool is_modest_ = false;
  std::array<int, 2> axes_{};  // The two along which the positions spread most.
  std::array<double, 2> extents_{};
  int side_bits_ = 0;        // A grid has 2 to this power cells each way.
  std::vector<Item> items_;  // In descending order.
  std::vector<Grid> grids_;
};

// One machine's indexes.
class SpatialIndexes {
 public:
  SpatialIndex& Of(int variable, int type) {
    for (SpatialIndex& index : indexes_) {
      if (index.variable == variable && index.type == type) return index;
    }
    return indexes_.emplace_back(variable, type);
  }

  void Clear() { indexes_.clear(); }
  template <typename Test>
  void ForgetIf(Test test) {
    for (SpatialIndex& index : indexes_) {
      if (test(index)) index.Forget();
    }
  }
  std::int64_t bytes() const {
    std::int64_t sum = 0;
    for (const SpatialIndex& index : indexes_) sum += index.bytes();
    return sum;
  }

 private:
  std::vector<SpatialIndex> indexes_;
};

}  // namespace htn
