// The part of `Review` for a plan that lacks foresight. The state that it was made in is not known,
// so a better choice is put down to its own steps unless one is also there with those taken back.
#include <algorithm>
#include <utility>

#include "planner/search/review.h"

namespace htn {

// The decision is begun. Leaves the state as it was.
Routine<bool> Review::HasRivalInHindsight(int node) {
  const std::int64_t state = machine().trail.size();
  TakeBackSteps(running_->nodes[node]);
  const bool has_rival = co_await FindRival(*running_, node, true);
  machine().Unwind(state);
  co_return has_rival;
}

// An addition is undone by its inverse, and any other write if its value still stands. A step that
// is under way counts too where the game has reported exactly what it will write.
void Review::TakeBackSteps(const Node& decision) {
  const Word first = decision.before_pause ? PlannedWrite::kEarlier : decision.begin;
  std::vector<PlannedWrite> writes;
  for (Words rest = running_->writes; !rest.empty();) {
    const PlannedWrite write = PlannedWrite::Take(domain(), rest);
    if (write.step >= first && progress().HasStarted(write.step)) writes.push_back(write);
  }
  Charge(std::ssize(running_->writes) / 4);
  std::reverse(writes.begin(), writes.end());
  for (PlannedWrite& write : writes) {
    machine().reads.AddRead(write.variable(), write.keys());
    StateLoader::Cell cell = loader_.CellOf(write.word.data(), write.position());
    const Word present = cell.ReadFrom(machine());
    if (present != write.after && !(write.adds() && progress().Has(write.step))) continue;
    std::swap(write.before, write.after);
    cell.value = write.AppliedTo(domain(), present);
    machine().ReserveTrail(1);
    cell.WriteTo(machine());
  }
}

}  // namespace htn
