#include "planner/search/running_plan.h"

namespace htn {

void RunningPlan::Trim() {
  const auto trim = [](auto&... lists) {
    ((2 * lists.capacity() > 3 * lists.size() + 4 ? lists.shrink_to_fit() : void()), ...);
  };
  trim(steps, tasks_left, requested, requests, decisions, resumed, words, writes);
}

std::int64_t RunningPlan::bytes() const {
  const std::size_t word_count = steps.capacity() + tasks_left.capacity() + requested.capacity() +
                                 resumed.capacity() + words.capacity() + writes.capacity();
  return static_cast<std::int64_t>(word_count * sizeof(Word) + requests.capacity() * sizeof(Span) +
                                   decisions.capacity() * sizeof(Decision));
}

}  // namespace htn
