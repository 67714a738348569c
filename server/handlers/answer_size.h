// How large a result will be with its names put back, judged beforehand. A step of one word may
// bring a long `meta`, and an argument a long id.
#pragma once

#include <cstdint>

#include "htn/domain.h"
#include "htn/planner.h"
#include "htn/problem.h"

namespace htn::server {

// An answer with more would hardly fit in a reply. Counting may stop past it.
inline constexpr std::int64_t kMaxAnswerItems = 2'000'000;

struct AnswerSize {
  std::int64_t items = 0;       // Steps, arguments and pairs of `meta`.
  std::int64_t text_bytes = 0;  // Of their names, each counted once for every use.

  // While it is named and encoded.
  std::int64_t memory_bytes() const;
};

// Takes time in proportion to the result's words.
AnswerSize MeasureAnswer(const Domain& domain, const Objects& objects, const Result& result);

}  // namespace htn::server
