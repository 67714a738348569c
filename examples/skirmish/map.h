// The battlefield: what blocks the way and the view, and where things stand. A cell is a metre.
#pragma once

#include <cmath>
#include <span>
#include <string_view>
#include <vector>

namespace skirmish {

struct Point {
  double x = 0;  // Eastward.
  double y = 0;  // Southward.

  friend bool operator==(Point, Point) = default;
};

inline double Distance(Point a, Point b) {
  return std::sqrt((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y));
}

inline Point Between(Point a, Point b, double part) {
  return {a.x + (b.x - a.x) * part, a.y + (b.y - a.y) * part};
}

// The map as text, from north to south; map.cc has the legend.
std::span<const std::string_view> MapRows();

// The cells that hold `mark`, from north to south.
std::vector<Point> FindMarks(char mark);

bool ClearView(Point from, Point to);

// The cells of a shortest walk, the last first and without `from`. Empty if there is none.
std::vector<Point> FindPath(Point from, Point to);

double PathLength(Point from, Point to);

}  // namespace skirmish
