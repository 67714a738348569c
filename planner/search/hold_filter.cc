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

void HoldFilter::AddOwn(Words entry, const Analysis& analysis, StateLoader& loader,
                        Machine& machine) {
  machine.has_stray_writes |= !analysis.is_written[entry.front()];
  loader.SetForAgent(loader.CellOf(entry.data(), 0), machine);
  const ShortWords words(entry.begin(), entry.end());
  const auto place = std::lower_bound(own_.begin(), own_.end(), words);
  if (place == own_.end() || *place != words) own_.insert(place, words);
}

bool HoldFilter::Hear(const Event& event, Machine& machine) {
  ShortWords entry = {event.expression->index};
  for (const Operand key : event.operands) entry.push_back(machine[key]);
  return !counts_.contains(entry) || std::binary_search(own_.begin(), own_.end(), entry);
}

std::uint64_t HoldFilter::Fingerprint() const {
  std::uint64_t sum = fingerprint_;
  for (const ShortWords& entry : own_) sum -= counts_.contains(entry) ? HashOf(entry) : 0;
  return sum;
}

}  // namespace htn
