// What some calls may write, through their subtasks too, and whether that can make a condition
// true.
//
// It follows constant arguments into calls, and the direction of each change through expressions.
// So `ammo -= 1` cannot bring about `ammo > 0`, nor `walk_to(mine)` bring about `at == home`. An
// amount of unknown sign is taken to be positive, and a number that is compared with 0 for equality
// is taken to be a count.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "htn/domain.h"
#include "planner/model/comparison.h"

namespace htn {

// The values of a definition's parameters, where they are known. Those past the end are not.
using KnownValues = std::vector<std::optional<double>>;

KnownValues KnownValuesOf(std::span<const Expression> expressions, const KnownValues& parameters);

class StepChanges {
 public:
  // The ways in which a number moves. A bool rises to true.
  static constexpr unsigned kRises = 1;
  static constexpr unsigned kFalls = 2;
  static constexpr unsigned kEither = kRises | kFalls;

  struct Change {
    const Method* method = nullptr;  // That leads to it.
    const Action* action = nullptr;
    KnownValues keys;
    std::optional<double> value;  // That it sets.
    bool is_amount = false;       // It moves the old value.
    bool is_never_null = false;
    unsigned ways = kEither;
  };

  // Everything takes from `work_left`, and once that is used up nothing more is found.
  StepChanges(const Domain& domain, std::int64_t& work_left)
      : domain_(domain), work_left_(work_left) {}

  // `call` is one of `method`'s.
  void Add(const Subtask& call, const Method& method);

  // A change that can make the condition true, or null. It lasts until the next `Add`.
  const Change* FindEnabling(const Expression& condition, const KnownValues& parameters) {
    return Find(condition, parameters, {kRises});
  }

 private:
  struct Wanted {
    unsigned ways = kEither;
    std::optional<Comparison> relation;  // In which the value is to stand to `bound`.
    double bound = 0;
  };

  void AddWrites(const Action& action, const KnownValues& parameters, const Method& method);
  const Change* Find(const Expression& term, const KnownValues& parameters, const Wanted& wanted);
  const Change* FindInAny(std::span<const Expression> terms, const KnownValues& parameters,
                          unsigned ways);
  const Change* FindInEntry(const Expression& entry, const KnownValues& parameters,
                            const Wanted& wanted);
  const Change* FindInComparison(const Expression& test, const KnownValues& parameters,
                                 Comparison relation);
  const Change* FindInBranches(std::span<const Expression> terms, const KnownValues& parameters,
                               const Wanted& wanted);
  const Change* FindInLoop(const Expression& term, const KnownValues& parameters, unsigned ways);

  const Domain& domain_;
  std::int64_t& work_left_;
  absl::flat_hash_set<std::pair<int, KnownValues>> visited_;
  absl::flat_hash_map<int, std::vector<Change>> changes_;  // By variable.
};

}  // namespace htn
