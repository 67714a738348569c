// The entries that a decision read, as a fixed number of bits. It may hold too many, never too few.
#pragma once

#include <array>
#include <cstdint>

#include "htn/domain.h"

namespace htn {

class ReadSet {
 public:
  static constexpr int kWords = 8;

  // A plain variable, or every entry of a table.
  void AddVariable(Word variable) { Set(static_cast<std::uint64_t>(variable) % kBits); }
  // Only a table's first two keys count. The second is 0 if there is none.
  void AddEntry(Word variable, Word first_key, Word second_key) {
    const std::uint64_t mixed = static_cast<std::uint64_t>(variable + 1) * 0x9e3779b97f4a7c15 +
                                static_cast<std::uint64_t>(first_key) * 0xd1342543de82ef95 +
                                static_cast<std::uint64_t>(second_key) * 0xbf58476d1ce4e5b9;
    Set(mixed >> (64 - kBitsLog));
  }

  void AddRead(Word variable, Words keys) {
    if (keys.empty()) return AddVariable(variable);
    AddEntry(variable, keys[0], keys.size() > 1 ? keys[1] : 0);
  }
  // Which objects a type has counts as one more variable, after the domain's.
  static Word VariableOfType(const Domain& domain, int type) {
    return std::ssize(domain.variables) + type;
  }
  void AddEverything() { words_.fill(~std::uint64_t{0}); }

  // Makes this set overlap with every set that has read the entry.
  void AddChange(Word variable, Words keys) {
    AddVariable(variable);
    AddRead(variable, keys);
  }

  bool HasVariable(Word variable) const {
    const std::uint64_t bit = static_cast<std::uint64_t>(variable) % kBits;
    return (words_[bit / 64] >> (bit % 64) & 1) != 0;
  }
  bool empty() const { return !Overlaps(*this); }
  bool Overlaps(const ReadSet& other) const {
    std::uint64_t shared = 0;
    for (int i = 0; i < kWords; ++i) shared |= words_[i] & other.words_[i];
    return shared != 0;
  }

  ReadSet& operator|=(const ReadSet& other) {
    for (int i = 0; i < kWords; ++i) words_[i] |= other.words_[i];
    return *this;
  }

  std::array<std::uint64_t, kWords>& words() { return words_; }
  const std::array<std::uint64_t, kWords>& words() const { return words_; }

 private:
  static constexpr int kBitsLog = 9;
  static constexpr std::uint64_t kBits = 1 << kBitsLog;

  void Set(std::uint64_t bit) { words_[bit / 64] |= std::uint64_t{1} << (bit % 64); }

  std::array<std::uint64_t, kWords> words_{};
};

}  // namespace htn
