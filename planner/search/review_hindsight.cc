// The part of `Review` for a plan that lacks foresight. The state that it was made in is not known,
// so a better choice is put down to its own steps unless one is also there with those taken back.
#include <algorithm>
#include <utility>

#include "planner/search/review.h"

namespace htn {

// Whether the search that made the plan still gives the same steps. Then none of its choices has a
// rival, though a call that is searched by itself, without its ancestors, may seem to have one.
Routine<bool> Review::IsSameInHindsight() {
  bool is_same = true;
  if (running_->abort_steps > skipped_to_) is_same = co_await SkipAhead(running_->abort_steps);
  TakeBackSteps(running_->abort_steps);
  agenda_.Clear();
  for (const Node& node : running_->nodes) {
    if (!node.before_pause && (node.parent < 0 || running_->nodes[node.parent].before_pause)) {
      Append(agenda_.calls, CallOf(domain(), *running_, node));
      is_same = is_same && !IsLost(domain(), machine().vacancies, *running_, node);
    }
  }
  const Demands demands{.ends_plan = true, .optimizes = Optimizes(options_->objective)};
  const std::uint64_t next_seed = std::exchange(seed_, agent_->seed);  // As it was drawn then.
  if (is_same) is_same = co_await Descend(agenda_.calls, demands);
  seed_ = next_seed;
  Words steps = running_->steps;
  for (int step = 0; step < running_->abort_steps; ++step) TakeCall(domain(), steps);
  is_same = is_same && std::ranges::equal(steps, descent_.plan());
  machine().Unwind(first_state_);
  skipped_to_ = progress().finished;
  co_return is_same;
}

// The decision is begun. Leaves the state as it was.
Routine<bool> Review::HasRivalInHindsight(int node) {
  const std::int64_t state = machine().trail.size();
  const Node& decision = running_->nodes[node];
  TakeBackSteps(decision.before_pause ? PlannedWrite::kEarlier : decision.begin);
  const bool has_rival = co_await FindRival(*running_, node, true);
  machine().Unwind(state);
  co_return has_rival;
}

// An addition is undone by its inverse, and any other write if its value still stands. A step that
// is under way counts too where the game has reported exactly what it will write.
void Review::TakeBackSteps(int first) {
  std::vector<PlannedWrite> writes;
  for (Words rest = running_->writes; !rest.empty();) {
    const PlannedWrite write = PlannedWrite::Take(domain(), rest);
    if (write.step >= first && progress().HasStarted(write.step)) writes.push_back(write);
  }
  Charge(std::ssize(running_->writes) / 4);
  std::reverse(writes.begin(), writes.end());
  for (PlannedWrite& write : writes) {
    machine().reads.AddRead(write.variable(), write.keys());
    const Word present = loader_.CellOf(write.word.data(), write.position()).ReadFrom(machine());
    if (present != write.after && !(write.adds() && progress().Has(write.step))) continue;
    std::swap(write.before, write.after);
    Suppose(write, write.AppliedTo(domain(), present));
  }
}

}  // namespace htn
