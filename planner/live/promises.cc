#include "planner/live/promises.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"

namespace htn {

void Promises::Begin(Search& search, std::size_t agent_count) {
  search_ = &search;
  entries_.clear();
  positions_.clear();
  by_agent_.assign(agent_count, {});
  promise_count_ = 0;
}

std::int64_t Promises::bytes() const {
  return static_cast<std::int64_t>(entries_.capacity() * sizeof(Entry) +
                                   positions_.capacity() * sizeof(*positions_.begin()) +
                                   by_agent_.capacity() * sizeof(std::vector<Reference>) +
                                   promise_count_ * (sizeof(Promise) + sizeof(Reference)));
}

void Promises::Add(std::size_t agent, const RunningPlan& plan, Progress progress) {
  const Domain& domain = search_->domain();
  absl::flat_hash_set<PlannedWrite::Key> claimed;
  for (Words rest = plan.writes; !rest.empty();) {
    const PlannedWrite write = PlannedWrite::Take(domain, rest);
    const Variable& variable = domain.variables[write.variable()];
    if (variable.scope != Scope::kWorld) continue;
    if (variable.type.kind == Kind::kBool) {
      // A reservation ends only when the step that clears it is finished.
      if (write.after != 0) claimed.insert(write.key());
      if (write.after == 0 && (write.step < plan.abort_steps || claimed.contains(write.key()))) {
        continue;
      }
    }
    if (!progress.Has(write.step)) Count(agent, write);
  }
}

void Promises::Hold(std::size_t agent, const RunningPlan& plan, Progress progress) {
  const Domain& domain = search_->domain();
  for (Words rest = plan.writes; !rest.empty();) {
    PlannedWrite write = PlannedWrite::Take(domain, rest);
    const Variable& variable = domain.variables[write.variable()];
    if (variable.scope == Scope::kWorld && variable.type.kind == Kind::kBool &&
        !progress.Has(write.step)) {
      write.after |= write.before;
      if (write.after != 0) Count(agent, write);
    }
  }
}

void Promises::Count(std::size_t agent, const PlannedWrite& write) {
  ++promise_count_;
  const auto [position, is_new] = positions_.try_emplace(write.key(), entries_.size());
  if (is_new) {
    const Word real = search_->ReadWorld(write.word.data(), write.position());
    entries_.push_back({write.key(), real, real});
  }
  Entry& entry = entries_[position->second];
  by_agent_[agent].push_back({position->second, entry.promises.size()});
  entry.promises.push_back({true, write.adds, write.before, write.after});
  entry.only_adds &= write.adds;
  Suppose(entry, write.Redo(search_->domain(), entry.supposed));
}

void Promises::Withdraw(std::size_t agent) {
  const Domain& domain = search_->domain();
  for (std::vector<Reference>& own = by_agent_[agent]; !own.empty(); own.pop_back()) {
    Entry& entry = entries_[own.back().entry];
    Promise& withdrawn = entry.promises[own.back().promise];
    withdrawn.stands = false;
    // Thousands of agents may add to one int, so that must not take a pass over them all.
    if (entry.only_adds && domain.variables[entry.word.front()].type.kind == Kind::kInt) {
      Suppose(entry, AsWrite(entry, withdrawn).Undo(domain, entry.supposed));
      continue;
    }
    const auto last_set =
        std::find_if(entry.promises.rbegin(), entry.promises.rend(),
                     [](const Promise& other) { return other.stands && !other.adds; });
    Word value = last_set == entry.promises.rend() ? entry.real : last_set->after;
    for (auto later = last_set.base(); later != entry.promises.end(); ++later) {
      if (later->stands) value = AsWrite(entry, *later).Redo(domain, value);
    }
    Suppose(entry, value);
  }
}

void Promises::End() {
  for (Entry& entry : entries_) Suppose(entry, entry.real);
  entries_.clear();
}

PlannedWrite Promises::AsWrite(const Entry& entry, const Promise& promise) {
  return {0, promise.adds, entry.word, promise.before, promise.after};
}

void Promises::Suppose(Entry& entry, Word value) {
  entry.supposed = value;
  search_->Suppose(entry.word.data(), static_cast<int>(entry.word.back()), value);
}

}  // namespace htn
