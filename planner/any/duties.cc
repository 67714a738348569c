#include "planner/any/duties.h"

#include <algorithm>

#include "planner/any/changes.h"

namespace htn::any {

Duties::Duties(Space& space) : space_(space) {
  const Landmarks& landmarks = space.landmarks;
  for (int i = 0; i < landmarks.size(); ++i) {
    scratch_.push_back(i < landmarks.goal_count() ? landmarks.fact(i) : ~i);
  }
  std::sort(scratch_.begin(), scratch_.end());
  sets_.Add(scratch_);
}

bool Duties::AreMet(int set) {
  for (const Duty duty : sets_[set]) {
    ++space_.work;
    if (IsUnmet(duty)) return false;
  }
  return true;
}

bool Duties::CanBeMet(int set, int step, const Sort* frame) {
  space_.work += std::ssize(sets_[set]) / 4;
  return std::all_of(sets_[set].begin(), sets_[set].end(), [&](Duty duty) {
    return !IsUnmet(duty) || LastMaker(FactFor(duty), step, step, frame) == step;
  });
}

std::optional<int> Duties::PassDown(int set, int step, const Sort* frame) {
  const Step& call = space_.model.steps[step];
  const int last = space_.model.methods[call.method].last_step;
  scratch_.clear();
  for (const Duty duty : sets_[set]) {
    const Fact fact = FactFor(duty);
    const int maker = LastMaker(fact, step, last, frame);
    if (duty >= 0 && call.method != Model::kRoot &&
        IsSpoiledAfter(fact, std::max(maker, step), frame)) {
      return std::nullopt;
    }
    if (maker > step) continue;
    if (IsUnmet(duty)) {
      if (maker != step) return std::nullopt;
    } else if (LastMaker(fact ^ 1, step, step, frame) != step) {
      continue;  // The task cannot spoil it.
    }
    scratch_.push_back(duty);
  }
  const auto inherited = std::ssize(scratch_);
  for (const Literal& promise : call.promises) {
    if (IsGround(promise.terms, frame)) scratch_.push_back(space_.atoms.Add(promise, frame));
  }
  if (inherited < std::ssize(scratch_)) {
    std::sort(scratch_.begin() + inherited, scratch_.end());
    std::inplace_merge(scratch_.begin(), scratch_.begin() + inherited, scratch_.end());
    scratch_.erase(std::unique(scratch_.begin(), scratch_.end()), scratch_.end());
  }
  return sets_.Add(scratch_).number;
}

bool Duties::IsSpoiledAfter(Fact fact, int step, const Sort* frame) {
  for (const Change& change : ChangesAt(step, fact ^ 1)) {
    if (change.step <= step) break;
    ++space_.work;
    const Sort* argument = space_.atoms.ArgumentsOf(AtomOf(fact));
    const auto is_same = [&](const Term& term) { return term.In(frame) == *argument++; };
    if (change.is_sure &&
        std::all_of(change.literal.terms.begin(), change.literal.terms.end(), is_same)) {
      return true;
    }
  }
  return false;
}

std::span<const Change> Duties::ChangesAt(int step, Fact fact) {
  const int method = space_.model.steps[step].method;
  const int kind = space_.atoms.KindOf(fact);
  LookUp& last = look_ups_[kind % look_ups_.size()];
  if (last.method != method || last.kind != kind) {
    last = {method, kind, ChangesOf(space_.model.methods[method], kind)};
  }
  return last.changes;
}

int Duties::LastMaker(Fact fact, int first, int last, const Sort* frame) {
  const Model& model = space_.model;
  const int method = model.steps[first].method;
  const std::span<const Change> changes = ChangesAt(first, fact);
  const Sort* const arguments = space_.atoms.ArgumentsOf(AtomOf(fact));
  const auto concerns = [&](const Change& change, const Sort* in) {
    ++space_.work;
    return MayConcern(model.sorts, change, in, arguments);
  };
  constexpr std::size_t kFew = 8;
  if (method != Model::kRoot || changes.size() <= kFew || first == last) {
    auto change = std::partition_point(changes.begin(), changes.end(),
                                       [&](const Change& later) { return later.step > last; });
    for (; change != changes.end() && change->step >= first; ++change) {
      if (concerns(*change, frame)) return change->step;
    }
    return -1;
  }
  const auto [entry, is_new] = root_makers_.try_emplace(fact, changes.size());
  std::size_t& skipped = entry->second;
  for (std::size_t i = 0; is_new && i < changes.size() && skipped == changes.size(); ++i) {
    if (concerns(changes[i], model.methods[method].frame.data())) skipped = i;
  }
  for (const Change& change : changes.subspan(skipped)) {
    if (change.step < first) break;
    if (concerns(change, frame)) return change.step;
  }
  return -1;
}

}  // namespace htn::any
