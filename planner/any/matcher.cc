#include "planner/any/matcher.h"

#include <algorithm>
#include <utility>

namespace htn::any {
namespace {

constexpr std::int64_t kWorkBetweenPauses = 20'000;

// Literals past the 64th have no bit, and are tested again at each level.
std::uint64_t BitOf(int literal) { return literal < 64 ? std::uint64_t{1} << literal : 0; }

}  // namespace

bool Matcher::Match(const Step& step, Sort* frame, Cursor& cursor, Use use) {
  step_ = &step;
  frame_ = frame;
  cursor_ = &cursor;
  use_ = &use;
  is_resuming_ = !cursor.empty();
  pause_at_ = work_ + kWorkBetweenPauses;
  if (!Join(0, 0)) return false;
  cursor.clear();
  return true;
}

// This and the two that it calls return false to pause.
bool Matcher::Join(std::size_t depth, std::uint64_t tested) {
  Source source;
  if (!Choose(tested, source)) return true;
  if (source.literal >= 0) return TryAtoms(source, depth, tested | BitOf(source.literal));
  for (const int variable : step_->must_bind) {
    if (!IsValue(frame_[variable])) return TryValues(variable, depth, tested);
  }
  const auto holds = [this](const Formula& formula) { return Holds(formula); };
  if (std::all_of(step_->formulas.begin(), step_->formulas.end(), holds) && !(*use_)()) {
    pause_at_ = 0;
  }
  return true;
}

// Tests the literals that bind nothing more, and picks among the others. False if one fails.
bool Matcher::Choose(std::uint64_t& tested, Source& best) {
  for (int i = 0; i < std::ssize(step_->literals); ++i) {
    if ((tested & BitOf(i)) != 0) continue;
    const Literal& literal = step_->literals[i];
    bool is_ground = true;
    bool binds = false;
    for (const Term& term : literal.terms) {
      if (IsValue(term.In(frame_))) continue;
      is_ground = false;
      binds |= term.is_variable() && term.binds;
    }
    ++work_;
    if (is_ground) {
      if (!IsTrue(literal)) return false;
      tested |= BitOf(i);
    } else if (literal.positive) {
      const int list = ShortestList(literal);
      if (atoms_.TrueCount(list) == 0 || (!binds && !Exists(literal, list))) return false;
      if (!binds) {
        tested |= BitOf(i);
      } else if (best.literal < 0 || atoms_.TrueCount(list) < atoms_.TrueCount(best.list)) {
        best = {i, list};
      }
    }
  }
  return true;
}

int Matcher::ShortestList(const Literal& literal) {
  int best = literal.predicate;
  for (int i = 0; i < std::ssize(literal.terms) && atoms_.TrueCount(best) > 1; ++i) {
    const Sort sort = literal.terms[i].In(frame_);
    if (!IsValue(sort)) continue;
    const int list = atoms_.ListOf(literal.predicate, i, sort);
    if (atoms_.TrueCount(list) < atoms_.TrueCount(best)) best = list;
  }
  return best;
}

// Only a hint gets here, so a long list may be given the benefit of the doubt.
bool Matcher::Exists(const Literal& literal, int list) {
  constexpr int kMaxTries = 32;
  if (atoms_.TrueCount(list) > kMaxTries) return true;
  for (int place = atoms_.NextTrue(list, 0); place >= 0; place = atoms_.NextTrue(list, place + 1)) {
    ++work_;
    const Sort* argument = atoms_.ArgumentsOf(atoms_.At(list, place));
    const auto fits = [&](const Term& term) {
      return sorts_.Contains(term.In(frame_), *argument++);
    };
    if (std::all_of(literal.terms.begin(), literal.terms.end(), fits)) return true;
  }
  return false;
}

int Matcher::FirstPlace(std::size_t depth) {
  if (!is_resuming_) return 0;
  if (depth + 1 == cursor_->size()) {
    is_resuming_ = false;
    pause_at_ = work_ + kWorkBetweenPauses;
  }
  return (*cursor_)[depth];
}

bool Matcher::Pauses(std::size_t depth, int place) {
  if (++work_ < pause_at_ || is_resuming_) return false;
  cursor_->resize(depth + 1);
  cursor_->back() = place;
  return true;
}

bool Matcher::TryAtoms(Source source, std::size_t depth, std::uint64_t tested) {
  const Terms& terms = step_->literals[source.literal].terms;
  absl::InlinedVector<std::pair<int, Sort>, 8> unbound;
  for (const Term& term : terms) {
    if (term.is_variable() && term.binds && !IsValue(frame_[term.variable])) {
      unbound.emplace_back(term.variable, frame_[term.variable]);
    }
  }
  for (int place = atoms_.NextTrue(source.list, FirstPlace(depth)); place >= 0;
       place = atoms_.NextTrue(source.list, place + 1)) {
    if (Pauses(depth, place)) return false;
    const Sort* const arguments = atoms_.ArgumentsOf(atoms_.At(source.list, place));
    std::size_t i = 0;
    for (; i < terms.size() && sorts_.Contains(terms[i].In(frame_), arguments[i]); ++i) {
      if (terms[i].is_variable() && terms[i].binds) frame_[terms[i].variable] = arguments[i];
    }
    const bool goes_on = i < terms.size() || Join(depth + 1, tested);
    for (const auto& [variable, sort] : unbound) frame_[variable] = sort;
    if (!goes_on) {
      (*cursor_)[depth] = place;
      return false;
    }
  }
  return true;
}

bool Matcher::TryValues(int variable, std::size_t depth, std::uint64_t tested) {
  const Sort sort = frame_[variable];
  const Sorts::Range range = sorts_.RangeOf(sort);
  for (int place = FirstPlace(depth); place < range.size(); ++place) {
    if (Pauses(depth, place)) return false;
    frame_[variable] = range.first + place;
    const bool goes_on = Join(depth + 1, tested);
    frame_[variable] = sort;
    if (!goes_on) {
      (*cursor_)[depth] = place;
      return false;
    }
  }
  return true;
}

bool Matcher::IsTrue(const Literal& literal) {
  if (is_relaxed_ && !literal.positive && !model_.is_static[literal.predicate]) return true;
  ++work_;
  const int atom = atoms_.Find(literal, frame_);
  return (atom != Tuples::kAbsent && atoms_.IsTrue(atom)) == literal.positive;
}

// Stops and returns false as soon as `visit` does.
template <class Visit>
bool Matcher::ForEachBinding(std::span<const int> variables, const Visit& visit) {
  if (variables.empty()) return visit();
  Sort& slot = frame_[variables.front()];
  const Sort sort = slot;
  const Sorts::Range range = sorts_.RangeOf(sort);
  for (slot = range.first; slot < range.end && ForEachBinding(variables.subspan(1), visit);) ++slot;
  return std::exchange(slot, sort) == range.end;
}

bool Matcher::Holds(const Formula& formula) {
  ++work_;
  const Terms& terms = formula.atom.terms;
  switch (formula.form) {
    case Formula::Form::kAtom:
      return (is_relaxed_ && !model_.is_static[formula.atom.predicate]) ||
             IsTrue(formula.atom) != formula.negated;
    case Formula::Form::kEqual:
    case Formula::Form::kIsA:
      return sorts_.Contains(terms[1].In(frame_), terms[0].In(frame_)) != formula.negated;
    default: {
      const bool is_all = formula.form == Formula::Form::kAll;
      const auto leaves_open = [&](const Formula& part) { return Holds(part) == is_all; };
      return is_all == ForEachBinding(formula.variables, [&] {
               return std::all_of(formula.parts.begin(), formula.parts.end(), leaves_open);
             });
    }
  }
}

void Matcher::AddEffects(const Step& step, Sort* frame, std::vector<Fact>& facts) {
  frame_ = frame;
  for (const Effect& effect : step.effects) {
    ForEachBinding(effect.variables, [&] {
      work_ += 2;
      if (effect.condition.parts.empty() || Holds(effect.condition)) {
        facts.push_back(atoms_.Add(effect.literal, frame));
      }
      return true;
    });
  }
}

}  // namespace htn::any
