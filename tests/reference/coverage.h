// What a search really evaluated, so that a random test can show that it reaches everything.
#pragma once

#include <bitset>
#include <cstddef>
#include <cstdint>

#include "htn/domain.h"

namespace htn::reference {

enum class Construct : std::uint8_t {
  kWith,
  kLet,
  kScore,
  kLimitReached,
  kUtility,
  kWeight,
  kReordering,  // An `any_order` method tried another subtask first.
  kPause,
  kPausePassedOver,
  kGoalMissed,
  kAncestorRule,
  kSubtaskLoop,
  kEffectLoop,
  kEmptyLoop,
  kExpect,
  kClamping,
  kSensed,
  kScript,
  kTeam,
  kSelector,
  kSequence,
  kCondition,
  kDo,
  kPick,
  kOptionalLeftOut,
  kAlongsideRefused,
  kHoldRefused,
  kBetterPlan,
  kTiedPlan,
};

struct Coverage {
  // The one that only HDDL can write counts from the start. HDDL has random tests of its own.
  std::bitset<static_cast<std::size_t>(Op::kRandom) + 1> ops{1U << static_cast<int>(Op::kObject)};
  std::bitset<static_cast<std::size_t>(Construct::kTiedPlan) + 1> constructs;

  void Note(Op op) { ops.set(static_cast<std::size_t>(op)); }
  void Note(Construct construct) { constructs.set(static_cast<std::size_t>(construct)); }
  void Add(const Coverage& other) {
    ops |= other.ops;
    constructs |= other.constructs;
  }
};

}  // namespace htn::reference
