// How the planner holds values: every value is one 64-bit word, and a vec3 is three.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <span>

namespace htn {

// A bool is 0 or 1, an enum its member's position, and a float its IEEE 754 bits. An object is its
// number in `Objects`, or `kNull`.
using Word = std::int64_t;
using Words = std::span<const Word>;
using Datum = std::array<Word, 3>;  // One value of any type. Only a vec3 uses all three.

inline constexpr Word kNull = 0;

// Negative zero becomes zero, so two floats are equal exactly when their words are.
constexpr Word FromFloat(double value) { return std::bit_cast<Word>(value + 0.0); }
constexpr double ToFloat(Word word) { return std::bit_cast<double>(word); }

enum class Kind : std::uint8_t { kBool, kInt, kFloat, kProbability, kVec3, kEnum, kObject };

struct Type {
  Kind kind = Kind::kBool;
  int index = 0;  // Into `Domain::enums` or `Domain::object_types`; 0 for the other kinds.

  constexpr int width() const { return kind == Kind::kVec3 ? 3 : 1; }  // In words.
  constexpr bool is_float() const { return kind == Kind::kFloat || kind == Kind::kProbability; }
  friend constexpr bool operator==(const Type&, const Type&) = default;
};

}  // namespace htn
