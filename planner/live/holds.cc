#include "planner/live/holds.h"

#include <algorithm>
#include <utility>

#include "planner/live/shared_names.h"
#include "planner/search/extras.h"

namespace htn {
namespace {

constexpr std::int64_t kHoldBytes = 192;  // Here and in its world.

}  // namespace

// Sorted, and with each once.
std::vector<Holds::Entry> Holds::EntriesOf(const LiveAgent& agent, const RunningPlan& plan,
                                           Progress progress) const {
  std::vector<Entry> entries;
  ForEachHold(plan, progress, [&](Words entry) {
    if (agent.world().IsLostEntry(entry.data())) return;
    for (std::size_t i = 0; i < worlds.size(); ++i) {
      // Only a domain with holds is sure to be like the others. A token may bring one to any.
      if (!agent.world().program()->analysis().has_holds &&
          !DeclaresAlike(agent.world().domain(), worlds[i]->domain(), entry.front())) {
        continue;
      }
      ShortWords words(entry.begin(), entry.end());
      if (ShareEntry(agent.world(), *worlds[i], words)) entries.push_back({i, std::move(words)});
    }
  });
  std::sort(entries.begin(), entries.end());
  entries.erase(std::unique(entries.begin(), entries.end()), entries.end());
  return entries;
}

bool Holds::AreFree(const LiveAgent& agent, const RunningPlan& plan, Progress progress) const {
  return plan.extras.empty() ||
         std::ranges::all_of(EntriesOf(agent, plan, progress), [&](const Entry& entry) {
           return worlds[entry.world]->HolderOf(entry.words).value_or(agent.id()) == agent.id();
         });
}

void Holds::Note(LiveAgent& agent) {
  if (agent.plan().running.extras.empty() && (taken_.empty() || !taken_.contains(agent.id())))
    return;
  if (!std::exchange(agent.schedule.has_noted_holds, true)) noted_.push_back(&agent);
}

void Holds::Take(LiveAgent& agent) {
  for (Entry& entry : EntriesOf(agent, agent.plan().running, agent.plan().progress)) {
    if (!worlds[entry.world]->Hold(entry.words, agent.id())) continue;
    taken_[agent.id()].push_back(std::move(entry));
    ++taken_count_;
  }
}

std::vector<LiveAgent*> Holds::Update() {
  if (noted_.empty()) return {};
  std::ranges::sort(noted_, {}, &LiveAgent::id);
  for (LiveAgent* agent : noted_) {
    agent->schedule.has_noted_holds = false;
    ReleaseUnwanted(*agent, EntriesOf(*agent, agent->plan().running, agent->plan().progress));
  }
  std::vector<LiveAgent*> losers;
  for (LiveAgent* agent : noted_) {
    if (AreFree(*agent, agent->plan().running, agent->plan().progress)) {
      Take(*agent);
    } else {
      agent->LoseHolds();
      ReleaseUnwanted(*agent, {});
      losers.push_back(agent);
    }
  }
  noted_.clear();
  return losers;
}

void Holds::Release(LiveAgent& agent) {
  if (std::exchange(agent.schedule.has_noted_holds, false)) std::erase(noted_, &agent);
  ReleaseUnwanted(agent, {});
}

void Holds::ReleaseAll() {
  for (const auto& [agent, entries] : std::exchange(taken_, {})) {
    for (const Entry& entry : entries) worlds[entry.world]->Release(entry.words);
  }
  taken_count_ = 0;
}

void Holds::ReleaseUnwanted(const LiveAgent& agent, const std::vector<Entry>& wanted) {
  const auto taken = taken_.find(agent.id());
  if (taken == taken_.end()) return;
  std::erase_if(taken->second, [&](const Entry& entry) {
    if (std::binary_search(wanted.begin(), wanted.end(), entry)) return false;
    worlds[entry.world]->Release(entry.words);
    --taken_count_;
    return true;
  });
  if (taken->second.empty()) taken_.erase(taken);
}

std::int64_t Holds::bytes() const { return taken_count_ * kHoldBytes; }

}  // namespace htn
