// The results of a batch, as flat arrays.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "htn/planner.h"
#include "wire/words.h"

namespace htn::wire {

struct BatchResults {
  struct Message {
    std::size_t agent = 0;
    std::string text;
  };

  std::vector<Outcome> outcomes;  // One for each agent.
  WordLists steps;
  WordLists tasks_left;
  WordLists waits;
  WordLists missing;
  std::vector<double> totals;         // `Result::value`. Agents past its end have 0.
  std::vector<std::size_t> unproven;  // The agents whose plan is not proven best, ascending.
  std::vector<Message> messages;      // By agent, ascending.
  std::int64_t search_steps = 0;      // Of all agents together.
  std::size_t message_bytes = 0;      // Of the messages that `Add` has copied.

  // For running plans.
  std::vector<Reason> reasons;          // Empty, or one for each agent.
  std::vector<std::size_t> continuing;  // The agents whose new plan `continues`, ascending.
  std::string tokens;                   // End to end.
  std::vector<std::size_t> token_ends;  // Agents past its end have none.
  std::vector<Word> aborts;             // `RunningPlan::abort_steps`. Agents past its end have 0.

  std::size_t size() const { return outcomes.size(); }

  // The least that a reply can take to carry these results.
  std::size_t least_bytes() const {
    return size() + steps.words.size() + tasks_left.words.size() + waits.words.size() +
           missing.words.size() + message_bytes + tokens.size();
  }

  // The memory that they fill.
  std::size_t bytes() const;

  // Views into this object, without `cached`, `search_steps`, `running`, `reads` or an explanation.
  Result operator[](std::size_t agent) const;
  // Of the agent's new plan. In a batch, an agent without one is to go on as it is.
  std::string_view token(std::size_t agent) const {
    if (agent >= token_ends.size()) return {};
    const std::size_t begin = agent == 0 ? 0 : token_ends[agent - 1];
    return {tokens.data() + begin, token_ends[agent] - begin};
  }
  int abort_steps(std::size_t agent) const {
    return agent < aborts.size() ? static_cast<int>(aborts[agent]) : 0;
  }

  // Copies the next agent's result.
  void Add(const Result& result) {
    steps.Set(size(), result.steps);
    AddBesidesSteps(result);
  }
  void AddBesidesSteps(const Result& result);
  // Likewise, with what it says of a running plan. Use this for every agent, or for none.
  void AddRunning(const Result& result, std::string_view token) {
    AddRunning(result, token, result.running == nullptr ? 0 : result.running->abort_steps);
  }
  void AddRunning(const Result& result, std::string_view token, int abort_count);
  // Copies the results of the agents that follow.
  void Add(const BatchResults& later);
};

}  // namespace htn::wire
