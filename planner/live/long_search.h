// One look at an agent that takes more than a tick, with its own copy of the agent and the world.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "planner/live/domain_world.h"

namespace htn {

class LongSearch {
 public:
  void Start(DomainWorld& world, const Agent& agent, const Options& options) {
    world_.objects.counts = world.objects().counts;
    search_.CopyWorld(world.search(), world_);
    Agent copy = agent;
    auto list = lists_.begin();
    for (Words* words : {&copy.values, &copy.facts, &copy.calls, &copy.bars}) {
      list->assign(words->begin(), words->end());
      *words = *list++;
    }
    if (agent.running != nullptr) copy.running = &(plan_ = *agent.running);
    search_.Start(copy, options);
    steps_ = 0;
  }

  // Returns true once the search has its result.
  bool Advance(std::int64_t steps) {
    const bool is_over = search_.Advance(steps);
    steps_ = is_over ? std::max(steps_, search_.result().search_steps) : steps_ + steps;
    return is_over;
  }
  void Stop() { search_.Stop(); }

  const Result& result() const { return search_.result(); }
  std::int64_t steps() const { return steps_; }  // So far.
  std::int64_t bytes() const {
    std::size_t words = 0;
    for (const std::vector<Word>& list : lists_) words += list.capacity();
    return search_.bytes() + plan_.bytes() + static_cast<std::int64_t>(words * sizeof(Word));
  }

 private:
  World world_;
  std::array<std::vector<Word>, 4> lists_;
  RunningPlan plan_;
  Search search_;
  std::int64_t steps_ = 0;
};

}  // namespace htn
