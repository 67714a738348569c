#include "planner/any/atoms.h"

#include <algorithm>

namespace htn::any {

Atoms::Atoms(const Domain& domain, const Sorts& sorts) : lists_(domain.variables.size()) {
  for (const Variable& variable : domain.variables) {
    scratch_.resize(std::max(scratch_.size(), 1 + variable.keys.size()));
    first_index_.push_back(static_cast<int>(indexes_.size()));
    for (const Type key : variable.keys) indexes_.push_back({sorts.RangeOf(sorts.Of(key))});
  }
}

int Atoms::Add(Tuples::Tuple tuple) {
  const auto [atom, is_new] = tuples_.Add(tuple);
  if (!is_new) return atom;
  truth_.push_back(0);
  flip_times_.push_back(0);
  places_.push_back(Append(tuple[0], atom));
  for (int position = 0; position + 1 < std::ssize(tuple); ++position) {
    Index& index = indexes_[first_index_[tuple[0]] + position];
    if (index.is_built) File(atom, position, index);
  }
  return atom;
}

void Atoms::Flip(int atom) {
  const bool value = (truth_[atom] ^= 1) != 0;
  flip_times_[atom] = ++time_;
  const Tuples::Tuple tuple = tuples_[atom];
  lists_[tuple[0]].Flip(places_[atom], value);
  const Index* index = indexes_.data() + first_index_[tuple[0]];
  for (std::size_t i = 1; i < tuple.size(); ++i, ++index) {
    if (!index->is_built) continue;
    lists_[index->lists[tuple[i] - index->range.first]].Flip(index->places[places_[atom]], value);
  }
}

// An index has a place for every value of its type, and one join may ask for thousands of indexes.
bool Atoms::Build(int predicate, int position) {
  Index& index = indexes_[first_index_[predicate] + position];
  constexpr std::int64_t kMaxIndexedValues = 8'000'000;
  if (indexed_values_ + index.range.size() > kMaxIndexedValues) return false;
  indexed_values_ += index.range.size();
  index.is_built = true;
  index.lists.assign(index.range.size(), kNoList);
  index_bytes_ += BytesOf(index.lists);
  for (int place = 0; place < std::ssize(lists_[predicate].atoms); ++place) {
    File(At(predicate, place), position, index);
  }
  return true;
}

void Atoms::File(int atom, int position, Index& index) {
  const auto offset = static_cast<std::size_t>(ArgumentsOf(atom)[position] - index.range.first);
  if (offset >= index.lists.size()) {  // Of the wrong type, so never true.
    index.places.push_back(0);
    return;
  }
  if (index.lists[offset] == kNoList) {
    index.lists[offset] = static_cast<int>(lists_.size());
    lists_.emplace_back();
  }
  index.places.push_back(Append(index.lists[offset], atom));
}

int Atoms::Append(int list, int atom) {
  List& to = lists_[list];
  const auto place = static_cast<int>(to.atoms.size());
  to.atoms.push_back(atom);
  if (place % 64 == 0) to.bits.push_back(0);
  if (IsTrue(atom)) to.Flip(place, true);
  index_bytes_ += 3 * sizeof(int);
  return place;
}

}  // namespace htn::any
