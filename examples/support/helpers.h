// Small things that all three simulations need.
#pragma once

#include <algorithm>
#include <iostream>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "htn/runner.h"

namespace htn::examples {

inline client::StepStatus DoneIf(bool done) {
  return done ? client::StepStatus::kSucceeded : client::StepStatus::kRunning;
}

// The game's number for an object, where `symbols` is in the game's order.
inline int IndexOf(const std::vector<client::Symbol>& symbols, client::Symbol symbol) {
  return static_cast<int>(std::ranges::find(symbols, symbol) - symbols.begin());
}

inline std::string PlanText(const client::Runner& runner, client::AgentId agent) {
  std::vector<std::string> texts;
  for (const client::PlannedStep& step : runner.plan(agent)) {
    texts.push_back(step.on_abort ? step.text + " on abort" : step.text);
  }
  return absl::StrJoin(texts, ", ");
}

inline void Say(double seconds, const std::string& topic, const std::string& text) {
  std::cout << absl::StrFormat("%6.1f  %-8s %s\n", seconds, topic, text);
}

}  // namespace htn::examples
