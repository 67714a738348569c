// Seeded choices that are the same with every standard library.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <random>
#include <string>
#include <vector>

namespace htn::property {

class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  // Both ends are included.
  int Between(int low, int high) { return low + static_cast<int>(engine_() % (high - low + 1)); }
  bool Percent(int percent) { return Between(0, 99) < percent; }
  std::string Numeral(int low, int high) { return std::to_string(Between(low, high)); }

  std::string OneOf(std::initializer_list<const char*> texts) {
    return texts.begin()[engine_() % texts.size()];
  }
  template <typename Item>
  Item Pick(const std::vector<Item>& items) {
    return items[engine_() % items.size()];
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace htn::property
