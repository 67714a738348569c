#include "planner/machine/spatial_index.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>

namespace htn {
namespace {

constexpr std::int64_t kScansPerGrid = 4;  // About what building one costs.
constexpr std::size_t kMostGrids = 16;
constexpr std::size_t kFewItems = 8;  // Looking at these is quicker than a grid.

bool IsModest(const Point& point) {
  return std::abs(point[0]) + std::abs(point[1]) + std::abs(point[2]) <= kModest;
}

// Covers every way in which a distance may be worked out and rounded, underflow included.
double Widen(double radius) { return radius * (1 + 1e-9) + 1e-150; }

bool IsWithin(const Point& a, const Point& b, double square) {
  const double x = a[0] - b[0];
  const double y = a[1] - b[1];
  const double z = a[2] - b[2];
  return x * x + y * y + z * z <= square;
}

template <typename Visit>
void ForEachObject(const PositionTable& positions, Visit visit) {
  for (Word object = positions.last; object >= positions.first; --object) {
    if (!positions.vacancies->Has(object)) visit(object);
  }
}

Word* ListAll(const PositionTable& positions, Word* out) {
  ForEachObject(positions, [&](Word object) { *out++ = object; });
  return out;
}

}  // namespace

// It never falls as the coordinate rises, which is all that a query needs.
std::int64_t SpatialIndex::Grid::CellOf(double coordinate) const {
  constexpr double kFurthest = 0x1p40;
  return static_cast<std::int64_t>(std::clamp(coordinate * inverse, -kFurthest, kFurthest) +
                                   kFurthest);
}

Word* SpatialIndex::Scan(const PositionTable& positions, const Point& centre, double radius,
                         Word* out) {
  const double square = radius < 0 ? -1 : Widen(radius) * Widen(radius);
  bool is_modest = IsModest(centre);
  Word* end = out;
  ForEachObject(positions, [&](Word object) {
    const Point position = positions.of(object);
    is_modest &= IsModest(position);
    *end = object;
    end += IsWithin(position, centre, square);
  });
  return is_modest ? end : ListAll(positions, out);
}

Word* SpatialIndex::Find(const PositionTable& positions, const Point& centre, double radius,
                         Word* out) {
  if (!is_measured_) Measure(positions);
  if (!is_modest_ || !IsModest(centre)) return ListAll(positions, out);
  if (radius < 0) return out;
  const double reach = Widen(radius);
  const double square = reach * reach;
  Word* end = out;
  const auto look_at = [&](const Item* item, const Item* last) {
    for (; item != last; ++item) {
      *end = item->object;
      end += IsWithin(item->position, centre, square);
    }
  };
  Grid* grid = items_.size() > kFewItems && 4 * reach < extents_[0] ? &GridFor(reach) : nullptr;
  if (grid != nullptr && !grid->is_built) {
    grid->waste += std::ssize(items_);
    if (grid->waste > kScansPerGrid * std::ssize(items_)) Build(*grid);
  }
  if (grid == nullptr || !grid->is_built) {
    look_at(items_.data(), items_.data() + items_.size());
    return end;
  }

  const std::int64_t mask = (std::int64_t{1} << side_bits_) - 1;
  const std::int64_t left = grid->CellOf(centre[axes_[0]] - reach);
  const std::int64_t width = std::min(grid->CellOf(centre[axes_[0]] + reach) - left, mask) + 1;
  const std::int64_t top = grid->CellOf(centre[axes_[1]] - reach);
  const std::int64_t bottom = std::min(grid->CellOf(centre[axes_[1]] + reach), top + mask);
  const std::int64_t first = left & mask;
  const std::int64_t wrapped = std::max<std::int64_t>(first + width - mask - 1, 0);
  const Item* const items = grid->items.data();
  for (std::int64_t row = top; row <= bottom; ++row) {
    const std::int32_t* const starts = grid->starts.data() + ((row & mask) << side_bits_);
    look_at(items + starts[first], items + starts[first + width - wrapped]);
    if (wrapped > 0) look_at(items + starts[0], items + starts[wrapped]);
  }
  if (end - out > 1) std::sort(out, end, std::greater());
  return end;
}

double SpatialIndex::Spacing(const PositionTable& positions) {
  if (!is_measured_) Measure(positions);
  const auto count = static_cast<double>(items_.size() + 1);
  const double spacing =
      std::max(std::sqrt(extents_[0] * extents_[1] / count), extents_[0] / count);
  return is_modest_ && spacing > 0 ? spacing : 1;
}

void SpatialIndex::Measure(const PositionTable& positions) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  Point low = {kInfinity, kInfinity, kInfinity};
  Point high = {-kInfinity, -kInfinity, -kInfinity};
  is_measured_ = is_modest_ = true;
  items_.clear();
  ForEachObject(positions, [&](Word object) {
    const Point& position = items_.emplace_back(Item{positions.of(object), object}).position;
    is_modest_ &= IsModest(position);
    for (int axis = 0; axis < 3; ++axis) {
      low[axis] = std::min(low[axis], position[axis]);
      high[axis] = std::max(high[axis], position[axis]);
    }
  });
  const auto extent = [&](int axis) { return items_.empty() ? 0 : high[axis] - low[axis]; };
  std::array axes = {0, 1, 2};
  std::ranges::sort(axes, std::greater(), extent);
  axes_ = {axes[0], axes[1]};
  extents_ = {extent(axes[0]), extent(axes[1])};
  side_bits_ = std::max(static_cast<int>(std::bit_width(items_.size())) / 2 + 1, 3);
  for (Grid& grid : grids_) {
    grid.is_built = false;
    grid.waste = 0;
  }
}

// The one whose cells are just as wide as the radius, or wider. Cells far smaller than the gaps
// between objects would gain nothing, so all tiny radii share one.
SpatialIndex::Grid& SpatialIndex::GridFor(double radius) {
  const double width = std::max(radius, extents_[0] * 0x1p-16);
  const int scale = static_cast<int>(std::bit_cast<std::uint64_t>(width) >> 52) - 1022;
  for (Grid& grid : grids_) {
    if (grid.scale == scale) return grid;
  }
  if (grids_.size() == kMostGrids) grids_.erase(grids_.begin());
  return grids_.emplace_back(Grid{.scale = scale, .inverse = std::ldexp(1, -scale)});
}

// A counting sort.
void SpatialIndex::Build(Grid& grid) const {
  const std::int64_t mask = (std::int64_t{1} << side_bits_) - 1;
  const auto cell_of = [&](const Item& item) {
    return (grid.CellOf(item.position[axes_[1]]) & mask) << side_bits_ |
           (grid.CellOf(item.position[axes_[0]]) & mask);
  };
  grid.starts.assign((std::size_t{1} << 2 * side_bits_) + 1, 0);
  for (const Item& item : items_) ++grid.starts[cell_of(item)];
  std::partial_sum(grid.starts.begin(), grid.starts.end(), grid.starts.begin());
  grid.items.resize(items_.size());
  for (const Item& item : items_) grid.items[--grid.starts[cell_of(item)]] = item;
  grid.is_built = true;
}

std::int64_t SpatialIndex::bytes() const {
  std::size_t bytes = items_.capacity() * sizeof(Item);
  for (const Grid& grid : grids_) {
    bytes += grid.items.capacity() * sizeof(Item) + grid.starts.capacity() * sizeof(std::int32_t);
  }
  return static_cast<std::int64_t>(bytes);
}

}  // namespace htn
