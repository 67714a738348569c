#include "planner/compiler/stored_entry.h"

#include <algorithm>
#include <utility>

#include "planner/compiler/exclusion.h"
#include "planner/compiler/loop_variable.h"
#include "planner/compiler/ranges.h"
#include "planner/model/comparison.h"
#include "planner/model/walk.h"

namespace htn {
namespace {

bool IsSameValue(const Expression& a, const Expression& b) { return AreSame({&a, 1}, {&b, 1}); }

// How `a` relates to `b`, as a bit of a `Comparison`.
unsigned RelationOf(Word a, Word b, Type type) {
  if (a == b) return Comparison::kEqual;
  const bool is_less = type.is_float() ? ToFloat(a) < ToFloat(b) : a < b;
  return is_less ? Comparison::kLess : Comparison::kGreater;
}

// Whether to expect a default to fail a comparison with a bound that only the search will know. If
// it passes, the loop is not narrowed at all, though another condition might have narrowed it.
bool LikelyFails(Word initial, Comparison comparison) {
  if (!comparison.IsOrdering()) return comparison.holds_for == Comparison::kEqual;
  return (comparison.holds_for & (initial > 0 ? Comparison::kLess : Comparison::kGreater)) != 0;
}

class EntryFinder {
 public:
  // The loops' variables, as the locals of the condition or of a derived value inside it.
  struct Level {
    std::vector<StoredEntry::Call> calls;
    std::optional<int> local;
    std::vector<int> varying;  // Ascending, with `local`.
  };

  EntryFinder(const Environment& environment, const Unit& unit)
      : environment_(environment), unit_(unit) {}

  // Looks for an entry whose default keeps the condition from being `wanted`.
  std::optional<StoredEntry> InCondition(const Expression& condition, bool wanted,
                                         const Level& level) const {
    if (condition.op == Op::kNot) return InCondition(condition.operands[0], !wanted, level);
    if (condition.op == Op::kAnd || condition.op == Op::kOr) {
      return (condition.op == Op::kAnd) == wanted ? InAnyItem(condition, wanted, level)
                                                  : InEveryItem(condition, wanted, level);
    }
    if (condition.op == Op::kDerived) {
      const std::optional<Level> inner = Enter(condition, level);
      if (!inner) return std::nullopt;
      return InCondition(unit_.domain.derived[condition.index].value, wanted, *inner);
    }
    if (const std::optional<Comparison> comparison = Comparison::Of(condition.op)) {
      const Comparison needed = wanted ? *comparison : comparison->Negated();
      std::optional<StoredEntry> found = InComparison(condition, false, wanted, needed, level);
      return found ? found : InComparison(condition, true, wanted, needed.Mirrored(), level);
    }
    std::optional<StoredEntry> found = AsEntry(condition, level);
    if (!found || (InitialOf(*found) != 0) == wanted) return std::nullopt;
    found->is_whole_condition = level.calls.empty();
    return found;
  }

 private:
  std::optional<StoredEntry> InAnyItem(const Expression& list, bool wanted,
                                       const Level& level) const {
    for (const Expression& item : list.operands) {
      if (std::optional<StoredEntry> found = InCondition(item, wanted, level)) {
        found->is_whole_condition = false;
        return found;
      }
      if (unit_.analysis.traits.Of(item).may_fail) break;
    }
    return std::nullopt;
  }

  // As in `kind[at, next] in [road, bridge]`.
  std::optional<StoredEntry> InEveryItem(const Expression& list, bool wanted,
                                         const Level& level) const {
    const auto is_same_call = [](const StoredEntry::Call& a, const StoredEntry::Call& b) {
      return IsSameValue(*a.expression, *b.expression);
    };
    std::optional<StoredEntry> first;
    for (const Expression& item : list.operands) {
      const std::optional<StoredEntry> found = InCondition(item, wanted, level);
      if (!found || found->test) return std::nullopt;
      if (!first) first = found;
      if (!IsSameValue(*first->entry.expression, *found->entry.expression) ||
          !std::ranges::equal(first->calls, found->calls, is_same_call)) {
        return std::nullopt;
      }
      first->is_whole_condition = false;
    }
    return first;
  }

  // `needed` has the entry on its left.
  std::optional<StoredEntry> InComparison(const Expression& condition, bool is_reversed,
                                          bool wanted, Comparison needed,
                                          const Level& level) const {
    const Expression& bound = condition.operands[is_reversed ? 0 : 1];
    if (bound.type.width() != 1 || !IsKnown(bound, level)) return std::nullopt;
    std::optional<StoredEntry> found = AsEntry(condition.operands[is_reversed ? 1 : 0], level);
    if (!found) return std::nullopt;
    Word initial = InitialOf(*found);
    if (bound.type.is_float() && !found->entry.expression->type.is_float()) {
      initial = FromFloat(static_cast<double>(initial));
    }
    // Only the condition's own locals have their values yet.
    const bool has_values = level.calls.empty() || !IsLocalValue(bound);
    if (const std::optional<Word> constant =
            has_values ? AsConstant(bound, environment_, unit_) : std::nullopt) {
      const bool passes = (needed.holds_for & RelationOf(initial, *constant, bound.type)) != 0;
      return passes ? std::nullopt : found;
    }
    if (!LikelyFails(initial, needed)) return std::nullopt;
    found->test = {
        condition.op, is_reversed, wanted, initial, {&bound, static_cast<int>(level.calls.size())}};
    return found;
  }

  // Whether the value is an entry that an index can list, perhaps converted to a float.
  std::optional<StoredEntry> AsEntry(const Expression& value, const Level& level) const {
    if (value.op == Op::kToFloat) return AsEntry(value.operands[0], level);
    if (value.op == Op::kDerived) {
      const std::optional<Level> inner = Enter(value, level);
      return inner ? AsEntry(unit_.domain.derived[value.index].value, *inner) : std::nullopt;
    }
    if (value.op != Op::kVariable || !level.local ||
        unit_.layout.variables[value.index].form != Storage::Form::kSparse ||
        unit_.domain.variables[value.index].scope == Scope::kSensed) {
      return std::nullopt;
    }
    StoredEntry found{level.calls, {&value, static_cast<int>(level.calls.size())}, -1};
    for (int i = 0; i < std::ssize(value.operands); ++i) {
      const Expression& key = value.operands[i];
      if (found.position < 0 && IsLocal(key, *level.local)) {
        found.position = i;
      } else if (IsKnown(key, level)) {
        found.known_keys.push_back(i);
      } else if (key.op != Op::kLocal) {
        return std::nullopt;
      }
    }
    if (found.position < 0 || found.known_keys.empty()) return std::nullopt;
    return found;
  }

  std::optional<Level> Enter(const Expression& call, const Level& level) const {
    Level inner{level.calls};
    StoredEntry::Call& entered = inner.calls.emplace_back(StoredEntry::Call{&call});
    for (int i = 0; i < std::ssize(call.operands); ++i) {
      const Expression& argument = call.operands[i];
      if (IsKnown(argument, level)) {
        entered.known_arguments.push_back(i);
        continue;
      }
      if (argument.op != Op::kLocal) return std::nullopt;
      inner.varying.push_back(i);
      if (!inner.local && argument.index == level.local) inner.local = i;
    }
    return inner;
  }

  static bool IsLocalValue(const Expression& bound) {
    return bound.op == Op::kToFloat ? IsLocalValue(bound.operands[0]) : bound.op == Op::kLocal;
  }
  bool IsKnown(const Expression& expression, const Level& level) const {
    return !UsesAny(expression, level.varying) && !unit_.analysis.traits.Of(expression).may_fail;
  }
  Word InitialOf(const StoredEntry& found) const {
    return unit_.domain.variables[found.entry.expression->index].initial[0];
  }

  const Environment& environment_;
  const Unit& unit_;
};

}  // namespace

std::optional<StoredEntry> FindStoredEntry(const Expression& condition, int local,
                                           std::span<const int> unbound,
                                           const Environment& environment, const Unit& unit) {
  EntryFinder::Level level{{}, local, {unbound.begin(), unbound.end()}};
  level.varying.push_back(local);
  std::ranges::sort(level.varying);
  return EntryFinder(environment, unit).InCondition(condition, true, level);
}

}  // namespace htn
