// Every atom that has been mentioned, which of them are true now, and indexes for joins.
//
// An index lists atoms whether they are true or not, with a bit for each. So a change flips a few
// bits, and a join meets the same atoms in the same order whenever the state is the same.
#pragma once

#include <bit>
#include <cstdint>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "planner/any/model.h"
#include "planner/any/tuples.h"

namespace htn::any {

// An atom's number, doubled, plus 1 for "is true" or 0 for "is false".
using Fact = int;

constexpr Fact FactOf(int atom, bool value) { return 2 * atom + (value ? 1 : 0); }
constexpr int AtomOf(Fact fact) { return fact >> 1; }
constexpr bool ValueOf(Fact fact) { return (fact & 1) != 0; }

class Atoms {
 public:
  static constexpr int kNoList = -1;

  Atoms(const Domain& domain, const Sorts& sorts);

  // A tuple is a predicate and then its arguments. A new atom is false.
  int Add(Tuples::Tuple tuple);
  // These take a literal whose variables have values.
  Fact Add(const Literal& literal, const Sort* frame) {
    return FactOf(Add(TupleOf(literal, frame)), literal.positive);
  }
  int Find(const Literal& literal, const Sort* frame) {  // Or `Tuples::kAbsent`.
    return tuples_.Find(TupleOf(literal, frame));
  }

  bool IsTrue(int atom) const { return truth_[atom] != 0; }
  bool Holds(Fact fact) const { return IsTrue(AtomOf(fact)) == ValueOf(fact); }
  void Flip(int atom);
  std::int64_t FlipTime(int atom) const { return flip_times_[atom]; }  // Larger if later.

  int PredicateOf(int atom) const { return tuples_[atom][0]; }
  int KindOf(Fact fact) const { return 2 * PredicateOf(AtomOf(fact)) + (fact & 1); }
  const Sort* ArgumentsOf(int atom) const { return tuples_[atom].data() + 1; }  // Until an `Add`.

  // A predicate's number also names the list of all its atoms. This names the list of those with
  // `value` at `position`, or is `kNoList`. Once indexes have had their room, it may name the
  // former.
  int ListOf(int predicate, int position, Sort value) {
    Index& index = indexes_[first_index_[predicate] + position];
    if (!index.is_built && !Build(predicate, position)) return predicate;
    const auto offset = static_cast<std::size_t>(value - index.range.first);
    return offset < index.lists.size() ? index.lists[offset] : kNoList;
  }
  int TrueCount(int list) const { return list == kNoList ? 0 : lists_[list].true_count; }
  // The first place from `place` on that holds a true atom, or -1.
  int NextTrue(int list, int place) const {
    const auto& bits = lists_[list].bits;
    std::uint64_t mask = ~std::uint64_t{0} << (place % 64);
    for (std::size_t i = place / 64; i < bits.size(); ++i, mask = ~std::uint64_t{0}) {
      if ((bits[i] & mask) != 0) return static_cast<int>(i) * 64 + std::countr_zero(bits[i] & mask);
    }
    return -1;
  }
  int At(int list, int place) const { return lists_[list].atoms[place]; }

  int size() const { return tuples_.size(); }
  std::int64_t bytes() const {
    return tuples_.bytes() + BytesOf(truth_) + BytesOf(flip_times_) + BytesOf(places_) +
           BytesOf(lists_) + index_bytes_;
  }

 private:
  struct List {
    void Flip(int place, bool value) {
      bits[place / 64] ^= std::uint64_t{1} << (place % 64);
      true_count += value ? 1 : -1;
    }

    absl::InlinedVector<int, 4> atoms;
    absl::InlinedVector<std::uint64_t, 1> bits;
    int true_count = 0;
  };

  // Built when a join first needs it.
  struct Index {
    Sorts::Range range;
    bool is_built = false;
    std::vector<int> lists;   // By value.
    std::vector<int> places;  // By an atom's place in its predicate's list.
  };

  Tuples::Tuple TupleOf(const Literal& literal, const Sort* frame) {
    Sort* end = scratch_.data();
    *end++ = literal.predicate;
    for (const Term& term : literal.terms) *end++ = term.In(frame);
    return {scratch_.data(), end};
  }
  bool Build(int predicate, int position);  // If false, then false ever after.
  void File(int atom, int position, Index& index);
  int Append(int list, int atom);

  Tuples tuples_;
  std::vector<std::uint8_t> truth_;
  std::vector<std::int64_t> flip_times_;
  std::int64_t time_ = 0;
  std::vector<int> places_;  // By atom: in its predicate's list.
  std::vector<List> lists_;
  std::vector<Index> indexes_;
  std::vector<int> first_index_;  // By predicate.
  std::vector<Sort> scratch_;
  std::int64_t index_bytes_ = 0;
  std::int64_t indexed_values_ = 0;
};

}  // namespace htn::any
