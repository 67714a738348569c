#include "planner/search/deepening.h"

#include <algorithm>

#include "planner/machine/frame.h"

namespace htn {
namespace {

constexpr std::int64_t kFirstTurnSteps = 100'000;
constexpr Word kFirstShallowDepth = 2;

}  // namespace

bool AncestorRuleLosesPlans(const Analysis& analysis) {
  return std::any_of(analysis.callees.begin(), analysis.callees.end(), [](const CalleeFacts& task) {
    return task.needs_ancestor_rule && !task.tail_recursive;
  });
}

void Deepening::Begin(const Analysis& analysis, Word max_depth) {
  *this = {};
  cuts_deep_branches_ = !analysis.has_trees;
  rule_loses_plans_ = AncestorRuleLosesPlans(analysis);
  max_depth_ = std::clamp<Word>(max_depth, 1, frame::kDepthMask - 1);
  shallow_depth_ = std::min(kFirstShallowDepth, max_depth_);
  turn_end_ = kFirstTurnSteps;
}

void Deepening::BeginPass(Machine& machine) {
  machine.max_depth = is_shallow_ ? shallow_depth_ : max_depth_;
  machine.ancestors.tolerance = is_shallow_ && rule_loses_plans_ ? shallow_depth_ : tolerance_;
  machine.ancestors.has_stopped = has_cut_ = false;
}

void Deepening::NextTurn(const Machine& machine) {
  is_shallow_ = !is_shallow_;
  turn_end_ = machine.steps() + machine.steps() / 2;
}

bool Deepening::NeedsAnotherPass(Machine& machine) {
  if (is_repeat_) return false;
  if (has_cut_ && machine.max_depth < max_depth_) {
    shallow_depth_ = std::min(shallow_depth_ + 1 + shallow_depth_ / 8, max_depth_);
    return true;
  }
  if (machine.ancestors.has_stopped && rule_loses_plans_) {
    ++tolerance_;
    return true;
  }
  if (has_cut_) machine.halt = Halt::kTooDeep;
  return false;
}

}  // namespace htn
