// The part of `Review` that writes its questions down as a guard.
#include <algorithm>

#include "planner/search/extras.h"
#include "planner/search/review.h"

namespace htn {
namespace {

using Check = Guard::Check;

}  // namespace

bool Review::MakeGuard(const Result& result, Guard& guard) {
  guard.words.clear();
  if (Optimizes(options_->objective) || !options_->goal.empty()) return false;
  const Check is_rival{.kind = Check::Kind::kFails,
                       .starts_plan = options_->first_step_needs_while,
                       .has_seed = program_->analysis().has_draws};
  if (result.running != nullptr) {
    return result.outcome == Outcome::kNoPlan && options_->objective == Objective::kFirst &&
           plan_.step_count == 0 && plan_.owed.empty() && agent_->script == nullptr &&
           guard.Add(is_rival, static_cast<Word>(seed_), plan_.tasks_left);
  }
  if (result.outcome != Outcome::kKept || !is_guardable_) return false;

  bool fits = true;
  ForEachHold(*running_, progress(),
              [&](Words entry) { fits &= guard.Add({Check::Kind::kHide}, 0, entry); });
  ForEachExpected(0, running_->step_count, [&](const PlannedWrite& write) {
    if (write.before == write.after) return;
    ShortWords words(write.word.begin(), write.word.end());
    words.push_back(write.after);
    fits &= guard.Add({Check::Kind::kUnreported}, 0, words);
  });
  ListWhiles(static_cast<int>(states_.size()));
  fits &= AddListedCalls(false, guard);

  const Analysis& analysis = program_->analysis();
  const bool has_rivals =
      options_->objective == Objective::kFirst &&
      !(analysis.has_uninterruptible && IsUninterruptible(domain(), *running_, progress()));
  int next_step = progress().finished;
  const auto add_steps = [&](int end) {
    if (end <= next_step) return;
    const bool is_first = next_step == progress().finished;
    UnfinishedSteps(std::exchange(next_step, end), end);
    fits &= AddListedCalls(is_first && options_->first_step_needs_while, guard);
  };
  for (int i = 0; has_rivals && fits && i < std::ssize(states_); ++i) {
    if (!IsLive(i) || !HasRivals(*running_, i, states_[i] == NodeState::kBegun)) continue;
    add_steps(running_->nodes[i].begin);
    fits &= AddRivals(i, is_rival, guard);
  }
  add_steps(EndOfFallibleSteps());
  return fits;
}

// Each of the calls in `scratch_` gets a check of its own only if it needs its place.
bool Review::AddListedCalls(bool starts_plan, Guard& guard) const {
  if (places_.empty())
    return scratch_.empty() || guard.Add({.starts_plan = starts_plan}, 0, scratch_);
  bool fits = true;
  Words rest = scratch_;
  for (const Word place : places_) {
    const Words call = rest.first(1 + code_->entry(rest.front()).argument_words);
    rest = rest.subspan(call.size());
    fits &= guard.Add({.starts_plan = std::exchange(starts_plan, false), .has_place = true}, place,
                      call);
  }
  return fits;
}

// The steps from there on apply in any state.
int Review::EndOfFallibleSteps() const {
  int end = 0;
  Words steps = running_->steps;
  for (int step = 0; step < running_->step_count; ++step) {
    const Word action = TakeCall(domain(), steps).front();
    if (action != kPause && !program_->analysis().callees[action].always_applies) end = step + 1;
  }
  return end;
}

bool Review::AddRivals(int node, Check check, Guard& guard) {
  const Node& decision = running_->nodes[node];
  const Code::Option& option = OptionOf(*running_, decision);
  const std::span<const Code::Option> options = OptionsOf(*running_, decision);
  ListForeseen(node, /*expects_are_reported=*/false);
  const Words foreseen = rivals_.contest.foreseen;
  bool fits = true;
  const auto add = [&](Word callee, bool with_variables) {
    scratch_.clear();
    AppendCall(*running_, decision, callee, with_variables, scratch_);
    if (callee == option.outranked) scratch_.push_back(decision.option);
    fits &= guard.Add(check, static_cast<Word>(seed_), scratch_, foreseen);
  };
  const bool is_first = decision.option == 0 &&
                        domain().task(running_->words[decision.at]).order == Task::Order::kListed;
  if (option.outranked != Code::Option::kNone && !is_first) add(option.outranked, false);
  if (option.parent >= 0 && options[option.parent].node->form == TreeNode::Form::kSelector) {
    for (int other = option.parent + 1; other < decision.option; ++other) {
      const bool is_foreseen = IsListed(foreseen, std::array<Word, 2>{other, 0}, machine());
      if (options[other].parent == option.parent && !is_foreseen) add(options[other].call, false);
    }
  }
  check.uses_past_bars = true;
  if (option.outscored != Code::Option::kNone) add(option.outscored, true);
  return fits;
}

}  // namespace htn
