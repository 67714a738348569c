// The parts of `Review` that go through a new plan's predicted states, and note each better choice
// that its own steps will bring about.
//
// A decision is searched again only after a step has changed something that its last search read.
// A very long plan would still take the square of its length, so the work is bounded, and past that
// point the plan foresees nothing.
#include <algorithm>
#include <utility>

#include "planner/model/weight_draw.h"
#include "planner/search/review.h"

namespace htn {
namespace {

constexpr std::int64_t kLeastForesightSteps = 200'000;
constexpr std::int64_t kForesightPerSearchStep = 4;
constexpr std::size_t kMaxForeseen = 4096;

}  // namespace

// The nodes from `first_new` are those of a search that took the best choice that it could.
Routine<bool> Review::Foresee(int first_new) {
  const bool optimizes = Optimizes(options_->objective);
  // Searched by itself, a call has no ancestors to repeat and no tree to commit to. It also has
  // other draws, what stays is now what this plan has chosen, and what that has resumed is used up.
  const Analysis& analysis = program_->analysis();
  const bool trusts_search =
      result_.proven_best && !analysis.has_ancestor_rule && !analysis.has_trees &&
      !analysis.has_random && !analysis.has_stay &&
      std::ranges::count(plan_.extras, ExtraKind::kCall, &RunningPlan::Extra::kind) == 0;
  // Whether a rival has a plan can depend on the draws, so these are the ones that it will get.
  const std::uint64_t own_seed =
      std::exchange(seed_, htn::Descend(agent_->seed, plan_.plans_found));
  rival_steps_ = 0;
  max_rival_steps_ = std::min(kLeastForesightSteps + kForesightPerSearchStep * result_.search_steps,
                              options_->budget.steps);
  machine().Unwind(first_state_);
  watched_.clear();
  Words writes = plan_.writes;
  while (!writes.empty() && writes.front() == PlannedWrite::kEarlier)
    PlannedWrite::Take(domain(), writes);
  for (int step = 0; step < plan_.abort_steps; ++step) ApplyWrites(writes, step, false);
  ReadSet changes;
  int next_node = 0;
  for (int step = plan_.abort_steps; step <= plan_.step_count; ++step) {
    std::erase_if(watched_, [&](const Watched& watched) {
      const Node& node = plan_.nodes[watched.node];
      return rival_steps_ >= max_rival_steps_ || (!node.open && node.end <= step);
    });
    Charge(std::ssize(watched_));
    for (Watched& watched : watched_) {
      if (MayChange(watched, changes)) co_await ForeseeRivals(watched, 2 * step);
    }
    for (; next_node < std::ssize(plan_.nodes) && plan_.nodes[next_node].begin == step;
         ++next_node) {
      Node& node = plan_.nodes[next_node];
      if (node.kind != Node::Kind::kDecision || node.lap_is_over) continue;
      const Word holds_while = OptionOf(plan_, node).holds_while;
      if (holds_while != Code::Option::kNone && !node.begun) {
        scratch_.clear();
        AppendCall(plan_, node, holds_while, true, scratch_);
        const bool holds = co_await Descend(scratch_, {});
        node.unwatched = !holds;
      }
      if (options_->objective == Objective::kAny || !HasRivals(plan_, next_node, false)) continue;
      Watched& watched = watched_.emplace_back(Watched{next_node});
      watched.reads.AddEverything();
      if ((next_node < first_new || !trusts_search) && rival_steps_ < max_rival_steps_) {
        co_await ForeseeRivals(watched, 2 * step);
      }
    }
    if (step == plan_.step_count) break;

    const std::int64_t state = machine().trail.size();
    Words expected = writes;
    changes = ApplyWrites(expected, step, true);
    for (const Watched& watched : watched_) {
      if (changes.empty() || !MayChange(watched, changes)) continue;
      Watched half_way{watched.node};
      co_await ForeseeRivals(half_way, 2 * step + 1);
    }
    machine().Unwind(state);
    changes = ApplyWrites(writes, step, false);
    if (optimizes) changes.AddEverything();  // The total that a rival has to beat is now another.
  }
  if (rival_steps_ >= max_rival_steps_) {
    machine().reads.AddEverything();
    if (analysis.has_interrupts) plan_.fingerprint = 0;  // Its own steps may bring one about.
  }
  plan_.reads = machine().reads;
  seed_ = own_seed;
  co_return true;
}

bool Review::MayChange(const Watched& watched, const ReadSet& changes) const {
  return rival_steps_ < max_rival_steps_ &&
         (Optimizes(options_->objective) ? !changes.empty() : watched.reads.Overlaps(changes));
}

Routine<bool> Review::ForeseeRivals(Watched& watched, int moment) {
  for (int i = watched.first_foreseen; i < watched.end_foreseen; ++i) {
    plan_.foreseen[i].last_moment = moment - 1;
  }
  watched.first_foreseen = static_cast<int>(plan_.foreseen.size());
  const ReadSet earlier_reads = std::exchange(machine().reads, {});
  const Node& node = plan_.nodes[watched.node];
  rivals_.contest.foreseen.clear();
  foreseen_moment_ = moment;
  foreseen_words_.clear();
  co_await FindRival(plan_, watched.node,
                     node.begun || (moment > 2 * node.begin && node.begin < node.end));
  foreseen_moment_ = -1;
  Append(plan_.words, foreseen_words_);
  watched.end_foreseen = static_cast<int>(plan_.foreseen.size());
  watched.reads = machine().reads;
  machine().reads |= earlier_reads;
  co_return true;
}

// Makes the step's writes, which are the first of `writes`, and returns what they changed.
ReadSet Review::ApplyWrites(Words& writes, int step, bool only_expected) {
  ReadSet changes;
  while (!writes.empty() && writes.front() == step) {
    const PlannedWrite write = PlannedWrite::Take(domain(), writes);
    if (only_expected && !write.expected()) continue;
    if (Suppose(write, write.after) != write.after)
      changes.AddChange(write.variable(), write.keys());
  }
  return changes;
}

// Notes the rival that the latest descent found.
void Review::AddForeseen(int node) {
  const Words rival = rivals_.found();
  const bool is_half_way = foreseen_moment_ % 2 == 1;
  plan_.foreseen.push_back(
      {.node = node,
       .option = static_cast<int>(rival[0]),
       .at = static_cast<int>(plan_.words.size() + foreseen_words_.size()),
       .first_moment = foreseen_moment_,
       .last_moment = is_half_way ? foreseen_moment_ : RunningPlan::Foreseen::kUntilTheEnd});
  Append(foreseen_words_, rival.subspan(2));
  Append(rivals_.contest.foreseen, rival);
  if (plan_.foreseen.size() >= kMaxForeseen) Charge(max_rival_steps_);
}

}  // namespace htn
