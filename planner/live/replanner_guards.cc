// The parts of `Replanner` that run agents' guards.
//
// A guard changes nothing but its own agent's schedule, so a stretch of a queue is cut into parts
// that any thread may take. The parts and their shares of the steps do not depend on the threads.
#include <algorithm>
#include <utility>

#include "planner/live/replanner.h"

namespace htn {
namespace {

constexpr std::int64_t kGuardSteps = 10;  // What an agent costs besides its guard.
constexpr std::int64_t kPartSteps = 16'384;
constexpr std::ptrdiff_t kAhead = 8;  // Agents lie far apart, so their memory is fetched early.

}  // namespace

// A stretch is likely to take half of `steps`. The agents in it whose guards pass leave the queue,
// and the others keep their order. Returns how many entries it had, and how many are left.
std::pair<std::size_t, std::size_t> Replanner::RunGuards(Queue queue, std::size_t first,
                                                         std::size_t most, std::int64_t steps) {
  const std::int64_t count = std::clamp(steps / (2 * usual_guard_steps_), std::int64_t{1},
                                        static_cast<std::int64_t>(most));
  const std::int64_t size = std::max(kPartSteps / usual_guard_steps_, 2 * kAhead);
  const std::int64_t parts = (count + size - 1) / size;
  const Entry begin = QueueOf(queue).begin() + static_cast<std::ptrdiff_t>(first);
  tallies_.assign(parts, {});
  crew_.Run(round_.stages, tallies_.size(), count * usual_guard_steps_,
            [&](std::size_t part, std::span<Search* const> searches) {
              const std::int64_t from = static_cast<std::int64_t>(part) * size;
              const std::int64_t own = std::min(size, count - from);
              tallies_[part] =
                  RunPart(queue, begin + from, begin + from + own, steps / count * own, searches);
            });

  std::int64_t guards = 0;
  const std::int64_t before = steps_left_;
  for (const Tally& tally : tallies_) {
    guards += tally.guards;
    Spend(tally);
    effort_.looked_at += tally.kept + tally.stalled;
    effort_.outcomes[static_cast<int>(Outcome::kKept)] += tally.kept;
    effort_.outcomes[static_cast<int>(Outcome::kNoPlan)] += tally.stalled;
  }
  if (guards > 0) usual_guard_steps_ = (before - steps_left_) / guards;
  const Entry end = begin + count;
  const Entry left =
      std::remove(std::reverse_iterator(end), std::reverse_iterator(begin), nullptr).base();
  const auto kept = static_cast<std::size_t>(end - left);
  QueueOf(queue).erase(begin, left);
  return {count, kept};
}

// An agent whose guard passes leaves null in its place, and one whose guard does not loses it.
Replanner::Tally Replanner::RunPart(Queue queue, Entry entry, const Entry& end, std::int64_t steps,
                                    std::span<Search* const> searches) const {
  Tally tally;
  Entry ahead = entry;
  for (; ahead != end && ahead - entry < kAhead; ++ahead) (*ahead)->PrefetchSelf();
  for (; entry != end && tally.search_steps + tally.guards * kGuardSteps <= steps; ++entry) {
    if (ahead != end) (*ahead++)->PrefetchSelf();
    LiveAgent& agent = **entry;
    if (agent.schedule.queue != queue || !agent.has_guard()) continue;
    const std::size_t stage = StageOf(agent);
    // What reads a promise needs a round, as it does not see the real world.
    const ChangeSet& promised = round_.stages[stage].promised;
    if (cooperative_ && agent.HasRead(promised)) continue;
    if (!PassesGuard(agent, *searches[stage], tally)) {
      agent.DropGuard();
      continue;
    }
    agent.TakeReadsOfGuard(*searches[stage]);
    if (cooperative_ && agent.HasRead(promised)) continue;
    agent.schedule.Leave(queue);
    agent.schedule.is_answered = true;
    ++(agent.is_stalled() ? tally.stalled : tally.kept);
    *entry = nullptr;
  }
  return tally;
}

inline bool Replanner::PassesGuard(const LiveAgent& agent, Search& search, Tally& tally) const {
  const std::int64_t most = std::min(StepsOfTry(agent, false), options_.budget.steps);
  const bool passes = agent.PassesGuard(search, options_, now_, most);
  ++tally.guards;
  tally.search_steps += std::min(search.steps_so_far(), most);
  return passes && search.steps_so_far() <= most;
}

void Replanner::Spend(const Tally& tally) {
  Spend(tally.search_steps);
  steps_left_ -= tally.guards * kGuardSteps;
  has_tried_ |= tally.guards > 0;
}

// In a round, with the world that the agent sees there. Null unless that keeps its plan.
const Result* Replanner::TryGuard(LiveAgent& agent) {
  if (!agent.has_guard() || agent.is_stalled()) return nullptr;
  Search& search = agent.world().search();
  Tally tally;
  const bool passes = PassesGuard(agent, search, tally);
  Spend(tally);
  guarded_.reads = &search.reads_so_far();
  return passes ? &guarded_ : nullptr;
}

// Before a round, which those whose guards pass do not need. It leaves the round half of the steps.
bool Replanner::SettleBystanders(std::int64_t steps) {
  const std::deque<LiveAgent*>& queue = QueueOf(Queue::kUsual);
  const std::int64_t end = steps_left_ - steps;
  while (next_bystander_ < queue.size() && steps_left_ > kept_for_round_) {
    if (steps_left_ <= end) return false;
    next_bystander_ += RunGuards(Queue::kUsual, next_bystander_, queue.size() - next_bystander_,
                                 std::min(StepsOfCrew(steps), steps_left_ - kept_for_round_))
                           .second;
  }
  return true;
}

}  // namespace htn
