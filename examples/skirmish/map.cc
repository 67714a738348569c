#include "examples/skirmish/map.h"

#include <array>
#include <functional>
#include <limits>
#include <queue>
#include <utility>

namespace skirmish {
namespace {

constexpr int kWidth = 72;
constexpr int kHeight = 38;

// # building   ~ river   = bridge   B bunker   b a defender's post
// Cover, for five abreast:   w wall   s sandbags   h hedge   R a wall where a squad starts
constexpr std::array<std::string_view, kHeight> kRows = {
    "..............................~~~.........######........................",
    "...............................~~~........######..................#####.",
    "...............................~~~........######..................#####.",
    "...............................~~~................................#####.",
    ".......................h.......~~~................................#####.",
    "...............................~~~......................................",
    "...............s...............===.........h...........s................",
    "...............................===......................................",
    "...............................~~~......................................",
    "..............................~~~....w...........................b......",
    "...R..........................~~~.......................................",
    "........h.....................~~~.......................................",
    ".............................~~~........................................",
    "........................w....~~~................w.............b.........",
    "............................~~~.........................................",
    "............######..........~~~...................................b.....",
    "............######..........~~~.........................................",
    "............######.........~~~.........###..............................",
    "............######.........~~~.....s...###............h.................",
    "............######.........~~~.........###.....................B........",
    "............######.........~~~.........###..............................",
    "............######.........~~~..........................................",
    "...........................~~~..........................................",
    ".......................h...~~~....................................b.....",
    "...........................~~~.............h.....w......................",
    "............................~~~...............................b.........",
    "............................~~~.........................................",
    "...R........................~~~.....w...................................",
    ".............................~~~.................................b......",
    "..............s...............===.......................................",
    "..............................===.............s.........................",
    "..............................~~~.......................s...............",
    ".......................s......~~~..................................####.",
    "...............................~~~.................................####.",
    "...............................~~~.................................####.",
    "...............................~~~..........#######................####.",
    "...............................~~~..........#######.....................",
    "...............................~~~..........#######.....................",
};

int CellAt(Point point) { return std::lround(point.y) * kWidth + std::lround(point.x); }

Point Middle(int cell) {
  const int row = cell / kWidth;
  return {static_cast<double>(cell % kWidth), static_cast<double>(row)};
}

char MarkOf(int cell) { return kRows[cell / kWidth][cell % kWidth]; }

bool Walkable(int x, int y) {
  return x >= 0 && x < kWidth && y >= 0 && y < kHeight && kRows[y][x] != '#' && kRows[y][x] != '~';
}

// In eight directions, without cutting corners.
std::vector<int> Neighbours(int cell) {
  const int x = cell % kWidth;
  const int y = cell / kWidth;
  std::vector<int> cells;
  for (int to_y = y - 1; to_y <= y + 1; ++to_y) {
    for (int to_x = x - 1; to_x <= x + 1; ++to_x) {
      if (Walkable(to_x, to_y) && Walkable(x, to_y) && Walkable(to_x, y)) {
        cells.push_back(to_y * kWidth + to_x);
      }
    }
  }
  return cells;
}

}  // namespace

std::span<const std::string_view> MapRows() { return kRows; }

std::vector<Point> FindMarks(char mark) {
  std::vector<Point> points;
  for (int cell = 0; cell < kWidth * kHeight; ++cell) {
    if (MarkOf(cell) == mark) points.push_back(Middle(cell));
  }
  return points;
}

bool ClearView(Point from, Point to) {
  const double samples = std::ceil(Distance(from, to));
  for (int i = 1; i < samples; ++i) {
    if (MarkOf(CellAt(Between(from, to, i / samples))) == '#') return false;
  }
  return true;
}

// A* search.
std::vector<Point> FindPath(Point from, Point to) {
  const int start = CellAt(from);
  const int goal = CellAt(to);
  std::vector<double> walked(kWidth * kHeight, std::numeric_limits<double>::infinity());
  std::vector<int> came_from(walked.size(), -1);
  using Estimate = std::pair<double, int>;
  std::priority_queue<Estimate, std::vector<Estimate>, std::greater<>> open;
  walked[start] = 0;
  came_from[start] = start;
  open.emplace(0, start);
  while (!open.empty() && open.top().second != goal) {
    const int cell = open.top().second;
    open.pop();
    for (const int next : Neighbours(cell)) {
      const double length = walked[cell] + Distance(Middle(cell), Middle(next));
      if (length >= walked[next]) continue;
      walked[next] = length;
      came_from[next] = cell;
      open.emplace(length + Distance(Middle(next), to), next);
    }
  }
  if (came_from[goal] < 0) return {};
  std::vector<Point> path = {to};
  for (int cell = came_from[goal]; cell != start; cell = came_from[cell]) {
    path.push_back(Middle(cell));
  }
  return path;
}

double PathLength(Point from, Point to) {
  double length = 0;
  for (const Point cell : FindPath(from, to)) length += Distance(std::exchange(to, cell), cell);
  return length + Distance(from, to);
}

}  // namespace skirmish
