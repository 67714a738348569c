// A hash wide enough to stand for what it was made from. Among 10^9 values the chance that any two
// collide is below 10^-20, so the search treats equal hashes as equal things.
#pragma once

#include <cstdint>
#include <string_view>
#include <utility>

#include "htn/value.h"

namespace htn {

struct Hash128 {
  std::uint64_t low = 0;
  std::uint64_t high = 0;

  // The hash of this one's sequence followed by `word`.
  constexpr Hash128 Then(Word word) const {
    const auto bits = static_cast<std::uint64_t>(word);
    return {Scramble(low + (bits + 1) * 0x9e3779b97f4a7c15, 0xd6e8feb86659fd93),
            Scramble(high + (bits + 2) * 0xc2b2ae3d27d4eb4f, 0xbf58476d1ce4e5b9)};
  }
  constexpr Hash128 Then(Hash128 other) const {
    return Then(static_cast<Word>(other.low)).Then(static_cast<Word>(other.high));
  }
  constexpr Hash128 Then(Words words) const {
    Hash128 hash = *this;
    for (const Word word : words) hash = hash.Then(word);
    return hash;
  }

  constexpr Hash128 Then(std::string_view text) const {
    Hash128 hash = Then(static_cast<Word>(text.size()));
    for (const char letter : text) hash = hash.Then(static_cast<unsigned char>(letter));
    return hash;
  }

  static constexpr Hash128 ReadFrom(const Word* words) {
    return {static_cast<std::uint64_t>(words[0]), static_cast<std::uint64_t>(words[1])};
  }
  constexpr void WriteTo(Word* words) const {
    words[0] = static_cast<Word>(low);
    words[1] = static_cast<Word>(high);
  }

  // The hash of a set is the sum of its members' hashes.
  friend constexpr Hash128 operator+(Hash128 a, Hash128 b) {
    return {a.low + b.low, a.high + b.high};
  }
  friend constexpr Hash128 operator-(Hash128 a, Hash128 b) {
    return {a.low - b.low, a.high - b.high};
  }
  friend constexpr bool operator==(const Hash128&, const Hash128&) = default;

  template <class State>
  friend State AbslHashValue(State state, Hash128 hash) {
    return State::combine(std::move(state), hash.low);
  }

 private:
  static constexpr std::uint64_t Scramble(std::uint64_t bits, std::uint64_t multiplier) {
    bits = (bits ^ (bits >> 32)) * multiplier;
    bits = (bits ^ (bits >> 29)) * multiplier;
    return bits ^ (bits >> 32);
  }
};

}  // namespace htn
