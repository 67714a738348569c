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
  // Of an entry. Only a table's first two keys count, and the second is 0 if there is none.
  static std::uint64_t HashOf(Word variable, Word first_key, Word second_key) {
    return static_cast<std::uint64_t>(variable + 1) * 0x9e3779b97f4a7c15 +
           static_cast<std::uint64_t>(first_key) * 0xd1342543de82ef95 +
           static_cast<std::uint64_t>(second_key) * 0xbf58476d1ce4e5b9;
  }
  static std::uint64_t HashOf(Word variable, Words keys) {
    return HashOf(variable, keys[0], keys.size() > 1 ? keys[1] : 0);
  }
  // Returns true if the entry is sure to be new.
  bool AddHash(std::uint64_t hash) {
    const bool is_new = !Has(hash >> (64 - kBitsLog));
    Set(hash >> (64 - kBitsLog));
    return is_new;
  }

  void AddRead(Word variable, Words keys) {
    keys.empty() ? AddVariable(variable) : void(AddHash(HashOf(variable, keys)));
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
    return Has(static_cast<std::uint64_t>(variable) % kBits);
  }
  // Of a set without entries: a bit for each variable, by its number modulo 64.
  std::uint64_t Fold() const {
    std::uint64_t bits = 0;
    for (const std::uint64_t word : words_) bits |= word;
    return bits;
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

  bool Has(std::uint64_t bit) const { return (words_[bit / 64] >> (bit % 64) & 1) != 0; }
  void Set(std::uint64_t bit) { words_[bit / 64] |= std::uint64_t{1} << (bit % 64); }

  std::array<std::uint64_t, kWords> words_{};
};

}  // namespace htn
