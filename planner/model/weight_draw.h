// The random order of methods that have a `weight`, and the values of `random`. They depend on the
// seed and on the place in the decomposition alone, so backtracking and threads cannot change them.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

namespace htn {

// A place is a hash of the path that leads to it, starting from the request's seed. The path goes
// through `Descend` once for each of these, counted from 0:
//   - the position of a call in the request's tasks or in a `do`, once its loops are unrolled;
//   - the position of a method in its task, and of a node in its selector or sequence.
constexpr std::uint64_t Descend(std::uint64_t place, std::uint64_t position) {
  std::uint64_t mixed = place * 0xd1342543de82ef95 + (position + 1) * 0x9e3779b97f4a7c15;
  mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9;  // The finaliser of SplitMix64.
  mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111eb;
  return mixed ^ (mixed >> 31);
}

// Methods are tried from the highest draw down, ties in listed order, so a weight of 0 comes last.
// This is Efraimidis and Spirakis's weighted sampling without replacement.
inline double WeightDraw(std::uint64_t method_place, double weight) {
  constexpr double kLast = std::numeric_limits<double>::lowest();
  const double uniform = (static_cast<double>(method_place >> 12) + 0.5) * 0x1p-52;
  return weight > 0 ? std::fmax(std::log(uniform) / weight, kLast) : kLast;
}

// The place of a `random` is that of its call, then this plus the expression's `index`, and then
// for each of its locals the member's position in the local's type, from 1, or 0 for null.
inline constexpr int kFirstRandomPosition = 1 << 30;

// Both ends can be drawn.
inline std::int64_t RandomInt(std::uint64_t place, std::int64_t low, std::int64_t high) {
  const std::uint64_t count = static_cast<std::uint64_t>(high) - low + 1;  // 0 for all the ints.
  return static_cast<std::int64_t>(low + (count == 0 ? place : place % count));
}

inline double RandomFloat(std::uint64_t place, double low, double high) {
  const double part = static_cast<double>(place >> 11) * 0x1p-53;
  return std::clamp(low * (1 - part) + high * part, low, high) + 0.0;  // Never minus zero.
}

}  // namespace htn
