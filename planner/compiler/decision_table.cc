#include "planner/compiler/decision_table.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "absl/numeric/int128.h"
#include "planner/machine/ops_control.h"
#include "planner/machine/ops_state.h"

namespace htn {
namespace {

using Bounds = DecisionTable::Bounds;
using Row = DecisionTable::Row;
using Wide = absl::int128;

constexpr Word kLeast = std::numeric_limits<Word>::min();
constexpr Word kGreatest = std::numeric_limits<Word>::max();
constexpr std::size_t kMaxRows = 24;
constexpr std::size_t kMaxWords = 2 * op::kMaxActWords;

Wide DivideDown(Wide a, Wide b) { return a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0); }

// The values that `affine` takes into `range`, as if ints could not overflow. A bound that is the
// least or greatest word is taken to be no bound, unless `strict`.
std::optional<Range> Source(const Range& range, Affine affine, bool strict) {
  if (affine.factor == 0) {
    const bool holds = affine.term >= range.low && affine.term <= range.high;
    return holds ? std::optional(Range{range.variable}) : std::nullopt;
  }
  const Wide far = Wide{1} << 126;
  Wide low = !strict && range.low == kLeast ? -far : Wide{range.low} - affine.term;
  Wide high = !strict && range.high == kGreatest ? far : Wide{range.high} - affine.term;
  if (affine.factor < 0) std::swap(low, high);
  low = std::max<Wide>(-DivideDown(-low, affine.factor), kLeast);
  high = std::min<Wide>(DivideDown(high, affine.factor), kGreatest);
  if (low > high) return std::nullopt;
  return Range{range.variable, static_cast<Word>(low), static_cast<Word>(high)};
}

template <class Map>
typename Map::mapped_type Lookup(const Map& map, int variable, typename Map::mapped_type absent) {
  const auto found = map.find(variable);
  return found == map.end() ? absent : found->second;
}

// Returns false if no value is left.
bool Narrow(Bounds& bounds, const std::optional<Range>& range) {
  if (!range) return false;
  if (*range == Range{range->variable}) return true;
  Range& narrowed = bounds.try_emplace(range->variable, *range).first->second;
  narrowed.low = std::max(narrowed.low, range->low);
  narrowed.high = std::min(narrowed.high, range->high);
  return narrowed.low <= narrowed.high;
}

// Narrows `valid` so that the states in which the row applies are within `needed`.
bool Ensure(Bounds& valid, const Row& row, std::optional<Range> needed) {
  if (!needed) return false;
  const Range applies = Lookup(row.bounds, needed->variable, {needed->variable});
  if (applies.low >= needed->low) needed->low = kLeast;
  if (applies.high <= needed->high) needed->high = kGreatest;
  return Narrow(valid, needed);
}

bool EnsureNoOverflow(Bounds& valid, const Row& row, int variable, Affine affine) {
  return Ensure(valid, row, Source({variable}, {affine.factor, 0}, true)) &&
         Ensure(valid, row, Source({variable}, affine, true));
}

// Adds the row for `first` and then `second` to the table, unless it is impossible. Returns false
// if it cannot be expressed.
bool Join(const Row& first, const Row& second, DecisionTable& table) {
  Row row = first;
  for (const auto& [variable, range] : second.bounds) {
    if (!Narrow(row.bounds, Source(range, Lookup(first.updates, variable, {}), false))) return true;
  }
  for (const auto& [variable, later] : second.updates) {
    Affine& net = row.updates[variable];
    const std::optional<Word> factor = Affine{later.factor, 0}.Of(net.factor);
    const std::optional<Word> term = later.Of(net.term);
    if (!factor || !term) return false;
    net = {*factor, *term};
    if (!EnsureNoOverflow(table.valid, row, variable, net)) return false;
  }
  row.words.insert(row.words.end(), second.words.begin(), second.words.end());
  table.rows.push_back(std::move(row));
  return table.rows.size() <= kMaxRows;
}

std::optional<DecisionTable> IfSmall(DecisionTable table) {
  std::vector<Range> tests;
  for (const Row& row : table.rows) {
    if (row.words.size() > kMaxWords) return std::nullopt;
    for (const auto& [variable, range] : row.bounds) {
      if (std::find(tests.begin(), tests.end(), range) == tests.end()) tests.push_back(range);
    }
  }
  if (table.rows.size() > kMaxRows || tests.size() > op::kMaxSelectTests ||
      table.Updated().size() > op::kMaxActUpdates) {
    return std::nullopt;
  }
  return table;
}

}  // namespace

DecisionTable DecisionTable::Test(const Range& range) {
  const int variable = range.variable;
  const auto within = [&](Word low, Word high) { return Row{{{variable, {variable, low, high}}}}; };
  if (!range.negated) return {{within(range.low, range.high)}};
  return {{within(kLeast, range.low - 1), within(range.high + 1, kGreatest)}};
}

DecisionTable DecisionTable::Update(int variable, Affine affine) {
  DecisionTable table{{Row{.updates = {{variable, affine}}}}};
  EnsureNoOverflow(table.valid, {}, variable, affine);  // Zero, at least, does not overflow.
  return table;
}

std::optional<DecisionTable> DecisionTable::Then(const DecisionTable& next) const {
  DecisionTable table{{}, valid};
  for (const Row& first : rows) {
    for (const auto& [variable, range] : next.valid) {
      const Affine update = Lookup(first.updates, variable, {});
      if (!Ensure(table.valid, first, Source(range, update, false))) return std::nullopt;
    }
    for (const Row& second : next.rows) {
      if (!Join(first, second, table)) return std::nullopt;
    }
  }
  return IfSmall(std::move(table));
}

std::optional<DecisionTable> DecisionTable::Else(const DecisionTable& other) const {
  DecisionTable table = *this;
  table.rows.insert(table.rows.end(), other.rows.begin(), other.rows.end());
  for (const auto& [variable, range] : other.valid) {
    if (!Narrow(table.valid, range)) return std::nullopt;
  }
  return IfSmall(std::move(table));
}

std::vector<int> DecisionTable::Updated() const {
  std::vector<int> variables;
  for (const Row& row : rows) {
    for (const auto& [variable, update] : row.updates) variables.push_back(variable);
  }
  std::sort(variables.begin(), variables.end());
  variables.erase(std::unique(variables.begin(), variables.end()), variables.end());
  return variables;
}

}  // namespace htn
