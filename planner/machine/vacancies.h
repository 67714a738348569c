// The object numbers that stand for no object at present. A match leaves room after each type's
// objects, and a gap where one was removed, so that the others keep their numbers. Only code that
// is recorded, observed or traced looks here.
#pragma once

#include <bit>
#include <cstdint>
#include <vector>

#include "htn/value.h"

namespace htn {

class Vacancies {
 public:
  // Makes all numbers up to `last` stand for objects.
  void Reset(Word last) {
    bits_.assign(last / 64 + 2, 0);
    count_ = 0;
  }

  bool any() const { return count_ > 0; }
  bool Has(Word number) const { return (bits_[number >> 6] >> (number & 63) & 1) != 0; }
  void Set(Word number, bool vacant) {
    if (Has(number) == vacant) return;
    bits_[number >> 6] ^= std::uint64_t{1} << (number & 63);
    count_ += vacant ? 1 : -1;
  }

  // The first object after `number`. It may be past the last.
  Word NextObject(Word number) const {
    if (!Has(++number)) [[likely]] {
      return number;
    }
    while (~bits_[number >> 6] >> (number & 63) == 0) number = (number | 63) + 1;
    return number + std::countr_zero(~bits_[number >> 6] >> (number & 63));
  }

  // Among the numbers below this one.
  Word CountBelow(Word number) const {
    Word count = std::popcount(bits_[number >> 6] & ~(~std::uint64_t{0} << (number & 63)));
    for (Word word = 0; word < number >> 6; ++word) count += std::popcount(bits_[word]);
    return count;
  }

 private:
  std::vector<std::uint64_t> bits_;
  Word count_ = 0;
};

}  // namespace htn
