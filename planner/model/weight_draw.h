// The random order of methods that have a `weight`. It depends on the seed and on the place in the
// decomposition alone, so backtracking and threads cannot change it.
#pragma once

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

}  // namespace htn
