#include "planner/search/running_plan.h"

namespace htn {

std::int64_t RunningPlan::bytes() const {
  const std::size_t word_count = steps.capacity() + tasks_left.capacity() + requested.capacity() +
                                 resumed.capacity() + words.capacity() + writes.capacity();
  return static_cast<std::int64_t>(word_count * sizeof(Word) + requests.capacity() * sizeof(Span) +
                                   decisions.capacity() * sizeof(Decision));
}

}  // namespace htn
