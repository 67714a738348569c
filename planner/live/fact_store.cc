#include "planner/live/fact_store.h"

#include <algorithm>

#include "absl/hash/hash.h"
#include "absl/types/span.h"

namespace htn {

Words FactStore::ByEntry::Entry(Words fact) const {
  return fact.first(1 + store->domain_.variables[fact.front()].keys.size());
}

std::size_t FactStore::ByEntry::operator()(const auto& fact) const {
  const Words entry = Entry(fact);
  return absl::HashOf(absl::MakeConstSpan(entry.data(), entry.size()));
}

bool FactStore::ByEntry::operator()(const auto& a, const auto& b) const {
  return std::ranges::equal(Entry(a), Entry(b));
}

FactStore::FactStore(const Domain& domain, Words facts)
    : domain_(domain), places_(0, ByEntry{this}, ByEntry{this}) {
  for (const FactView fact : FactList(domain, facts)) Set(fact.words);
}

const Word* FactStore::Find(Words fact) const {
  const auto place = places_.find(fact);
  return place == places_.end() ? nullptr : &facts_[*place + ByEntry{this}.Entry(fact).size()];
}

void FactStore::Set(Words fact) {
  if (const auto place = places_.find(fact); place != places_.end()) {
    std::ranges::copy(fact, &facts_[*place]);
    return;
  }
  facts_.insert(facts_.end(), fact.begin(), fact.end());
  places_.insert(facts_.size() - fact.size());
}

}  // namespace htn
