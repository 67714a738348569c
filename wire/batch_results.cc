#include <algorithm>

#include "htn/arrays.h"
#include "planner/search/running_plan.h"

namespace htn::wire {

std::size_t BatchResults::bytes() const {
  std::size_t words =
      totals.size() + unproven.size() + continuing.size() + token_ends.size() + aborts.size();
  for (const WordLists* lists : {&steps, &tasks_left, &waits, &missing, &alongside, &holds}) {
    words += lists->words.size() + lists->ends.size();
  }
  return words * sizeof(Word) + outcomes.size() + reasons.size() + tokens.size() +
         messages.size() * sizeof(Message) + message_bytes;
}

void BatchResults::AddBesidesSteps(const Result& result) {
  const std::size_t agent = size();
  outcomes.push_back(result.outcome);
  search_steps += result.search_steps;
  tasks_left.Set(agent, result.tasks_left);
  waits.Set(agent, result.waits);
  missing.Set(agent, result.missing);
  alongside.Set(agent, result.alongside);
  holds.Set(agent, result.holds);
  if (result.value != 0) {
    totals.resize(agent);
    totals.push_back(result.value);
  }
  if (!result.proven_best) unproven.push_back(agent);
  if (!result.message.empty()) {
    messages.push_back({agent, std::string(result.message)});
    message_bytes += result.message.size();
  }
}

void BatchResults::AddRunning(const Result& result, std::string_view token) {
  AddRunning(result, token, result.running == nullptr ? 0 : result.running->abort_steps);
}

void BatchResults::AddRunning(const Result& result, std::string_view token, int abort_count) {
  reasons.push_back(result.reason);
  if (result.continues) continuing.push_back(size());
  if (!token.empty()) {
    token_ends.resize(size(), tokens.size());
    token_ends.push_back(tokens.append(token).size());
  }
  if (abort_count > 0) {
    aborts.resize(size());
    aborts.push_back(abort_count);
  }
  Add(result);
}

void BatchResults::Add(const BatchResults& later) {
  const std::size_t first = size();
  // For a column that may end early.
  const auto append = [first](auto& column, const auto& more) {
    if (more.empty()) return;
    column.resize(first);
    column.insert(column.end(), more.begin(), more.end());
  };
  append(outcomes, later.outcomes);
  append(totals, later.totals);
  append(reasons, later.reasons);
  append(aborts, later.aborts);
  steps.Append(first, later.steps);
  tasks_left.Append(first, later.tasks_left);
  waits.Append(first, later.waits);
  missing.Append(first, later.missing);
  alongside.Append(first, later.alongside);
  holds.Append(first, later.holds);
  for (const std::size_t agent : later.unproven) unproven.push_back(first + agent);
  for (const std::size_t agent : later.continuing) continuing.push_back(first + agent);
  for (const auto& [agent, text] : later.messages) messages.push_back({first + agent, text});
  if (!later.token_ends.empty()) token_ends.resize(first, tokens.size());
  for (const std::size_t end : later.token_ends) token_ends.push_back(tokens.size() + end);
  tokens += later.tokens;
  message_bytes += later.message_bytes;
  search_steps += later.search_steps;
}

}  // namespace htn::wire
