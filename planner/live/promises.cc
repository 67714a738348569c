#include "planner/live/promises.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "planner/search/search.h"

namespace htn {
namespace {

// Up to this many additions to a float are made one after another, as the steps will make them.
constexpr std::size_t kFewAdditions = 64;

}  // namespace

const Domain& Promises::domain() const { return search_.domain(); }

void Promises::Begin(std::size_t agent_count) {
  by_agent_.resize(agent_count);
  for (std::vector<Reference>& own : by_agent_) own.clear();
  promise_count_ = 0;
}

std::size_t Promises::PositionOf(Words word) {
  const PlannedWrite::Key key(word.begin(), word.end());
  const auto [position, is_new] = positions_.try_emplace(key, entries_.size());
  if (is_new) {
    const Word real = search_.ReadWorld(key.data(), static_cast<int>(key.back()));
    entries_.push_back({.word = key, .real = real, .supposed = real, .sum = ToFloat(real)});
  }
  return position->second;
}

void Promises::Hold(Words word) {
  Entry& entry = entries_[PositionOf(word)];
  if (!std::exchange(entry.is_held, true)) search_.holds().Add(word.first(word.size() - 1));
  Suppose(entry, 1);
}

void Promises::Add(std::size_t agent, const PlannedWrite& write) {
  ++promise_count_;
  const std::size_t position = PositionOf(write.word);
  Entry& entry = entries_[position];
  by_agent_[agent].push_back({position, entry.promises.size()});
  entry.promises.push_back({true, write.adds(), write.before, write.after});
  entry.only_adds &= write.adds();
  if (entry.only_adds) AddToSum(entry, entry.promises.back(), true);
  Suppose(entry, IsSummed(entry) ? FromFloat(entry.sum + entry.lost)
                                 : Apply(entry, entry.promises.back(), entry.supposed));
}

// A probability is held within its bounds after each addition, so it has no such sum.
bool Promises::IsSummed(const Entry& entry) const {
  const Kind kind = domain().variables[entry.word.front()].type.kind;
  return entry.only_adds && entry.promises.size() > kFewAdditions &&
         (kind == Kind::kFloat || kind == Kind::kVec3) && std::isfinite(entry.sum + entry.lost);
}

// By Knuth's two-sum, so that taking an addition back leaves no trace.
void Promises::AddToSum(Entry& entry, const Promise& promise, bool stands) {
  const double amount = (ToFloat(promise.after) - ToFloat(promise.before)) * (stands ? 1 : -1);
  const double sum = entry.sum + amount;
  const double added = sum - entry.sum;
  entry.lost += (entry.sum - (sum - added)) + (amount - added);
  entry.sum = sum;
}

void Promises::SetStanding(std::size_t agent, bool stands) {
  for (const Reference reference : by_agent_[agent]) {
    Entry& entry = entries_[reference.entry];
    Promise& own = entry.promises[reference.promise];
    if (std::exchange(own.stands, stands) == stands) continue;
    // Thousands of agents may add to one number, so that must not take a pass over them all.
    if (entry.only_adds) AddToSum(entry, own, stands);
    if (IsSummed(entry)) {
      Suppose(entry, FromFloat(entry.sum + entry.lost));
      continue;
    }
    if (entry.only_adds && domain().variables[entry.word.front()].type.kind == Kind::kInt) {
      const Promise undone{true, true, own.after, own.before};
      Suppose(entry, Apply(entry, stands ? own : undone, entry.supposed));
      continue;
    }
    const auto last_set =
        std::find_if(entry.promises.rbegin(), entry.promises.rend(),
                     [](const Promise& other) { return other.stands && !other.adds; });
    Word value = last_set == entry.promises.rend() ? entry.real : last_set->after;
    for (auto later = last_set.base(); later != entry.promises.end(); ++later) {
      if (later->stands) value = Apply(entry, *later, value);
    }
    Suppose(entry, value);
  }
}

void Promises::End() {
  for (Entry& entry : entries_) {
    if (std::exchange(entry.is_held, false))
      search_.holds().Remove(Words(entry.word).first(entry.word.size() - 1));
    Suppose(entry, entry.real);
  }
  entries_.clear();
  positions_.clear();
}

Word Promises::Real(Words entry, int position) const {
  if (!entries_.empty()) {
    PlannedWrite::Key word(entry.begin(), entry.end());
    word.push_back(position);
    const auto found = positions_.find(word);
    if (found != positions_.end()) return entries_[found->second].real;
  }
  return search_.ReadWorld(entry.data(), position);
}

std::int64_t Promises::bytes() const {
  return static_cast<std::int64_t>(entries_.capacity() * sizeof(Entry) +
                                   positions_.capacity() * sizeof(*positions_.begin()) +
                                   by_agent_.capacity() * sizeof(std::vector<Reference>) +
                                   promise_count_ * (sizeof(Promise) + sizeof(Reference)));
}

Word Promises::Apply(const Entry& entry, const Promise& promise, Word value) const {
  const Word flags = promise.adds ? PlannedWrite::kAdds : 0;
  return PlannedWrite{0, flags, entry.word, promise.before, promise.after}.AppliedTo(domain(),
                                                                                     value);
}

void Promises::Suppose(Entry& entry, Word value) {
  entry.supposed = value;
  search_.WriteWorld(entry.word.data(), static_cast<int>(entry.word.back()),
                     entry.is_held ? 1 : value);
}

}  // namespace htn
