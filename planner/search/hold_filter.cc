#include "planner/search/hold_filter.h"

#include <algorithm>

#include "planner/base/hash128.h"
#include "planner/machine/machine.h"

namespace htn {
namespace {

std::uint64_t HashOf(Words entry) { return Hash128{}.Then(entry).low; }

}  // namespace

void HoldFilter::Add(Words entry) {
  if (++counts_[ShortWords(entry.begin(), entry.end())] == 1) fingerprint_ += HashOf(entry);
}

void HoldFilter::Remove(Words entry) {
  const auto held = counts_.find(ShortWords(entry.begin(), entry.end()));
  if (--held->second > 0) return;
  counts_.erase(held);
  fingerprint_ -= HashOf(entry);
}

bool HoldFilter::Hear(const Event& event, Machine& machine) {
  ShortWords entry = {event.expression->index};
  for (const Operand key : event.operands) entry.push_back(machine[key]);
  return !counts_.contains(entry) || std::binary_search(own.begin(), own.end(), entry);
}

std::uint64_t HoldFilter::Fingerprint() const {
  std::uint64_t sum = fingerprint_;
  for (const ShortWords& entry : own) sum -= counts_.contains(entry) ? HashOf(entry) : 0;
  return sum;
}

}  // namespace htn
