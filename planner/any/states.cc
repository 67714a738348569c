#include "planner/any/states.h"

#include <utility>

namespace htn::any {

States::States(Atoms& atoms, std::int64_t& work) : atoms_(atoms), work_(work), states_(1) {}

void States::MoveTo(int state) {
  ForEachFlip(current_, state, [this](int atom) { atoms_.Flip(atom); });
  current_ = state;
}

int States::With(std::span<const Fact> facts) {
  marks_.resize(atoms_.size());
  const std::size_t first_flip = flips_.size();
  Hash128 hash = states_[current_].hash;
  for (auto fact = facts.rbegin(); fact != facts.rend(); ++fact) {
    const int atom = AtomOf(*fact);
    if (std::exchange(marks_[atom], 1) != 0 || atoms_.Holds(*fact)) continue;
    flips_.push_back(atom);
    // Negative, or one flip would hash as the first state followed by a word of a node's key.
    const Hash128 own = Hash128{}.Then(~atom);
    hash = ValueOf(*fact) ? hash + own : hash - own;
  }
  for (const Fact fact : facts) marks_[AtomOf(fact)] = 0;
  return Add(hash, current_, first_flip);
}

int States::Graft(int start, int end, int parent) {
  if (start == parent) return end;
  marked_.clear();
  ForEachFlip(start, end, [this](int atom) {
    if ((marks_[atom] ^= 1) != 0) marked_.push_back(atom);
  });
  const std::size_t first_flip = flips_.size();
  for (const int atom : marked_) {
    if (std::exchange(marks_[atom], 0) != 0) flips_.push_back(atom);
  }
  return Add(states_[end].hash, parent, first_flip);
}

int States::Add(Hash128 hash, int parent, std::size_t first_flip) {
  if (flips_.size() == first_flip) return parent;
  states_.push_back({hash, parent, states_[parent].depth + 1,
                     static_cast<std::uint32_t>(first_flip),
                     static_cast<std::uint32_t>(flips_.size())});
  return static_cast<int>(states_.size()) - 1;
}

void States::Drop(int state) {
  if (state + 1 != std::ssize(states_) || state == current_) return;
  flips_.resize(states_.back().first_flip);
  states_.pop_back();
}

std::int64_t States::bytes() const { return BytesOf(states_) + BytesOf(flips_) + BytesOf(marks_); }

}  // namespace htn::any
