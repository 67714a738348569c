#include "examples/builders/site.h"

#include <algorithm>
#include <array>
#include <utility>

namespace builders {

bool Site::Ready(int part) const {
  return parts_[part].delivered >= parts_[part].needs && (part == 0 || parts_[part - 1].stands());
}

int Site::surplus() const {
  int surplus = 0;
  for (const Part& part : parts_) surplus += std::max(0, part.delivered - part.needs);
  return surplus;
}

std::string Site::Picture() const {
  constexpr std::array kParts = {"  ############\n", "   | []  _  |\n   |    | | |\n",
                                 "    ________\n   /////\\\\\\\\\\\n"};
  std::string picture;
  for (std::size_t i = 0; i < parts_.size() && parts_[i].stands(); ++i)
    picture.insert(0, kParts[i]);
  return picture;
}

void Site::BeginTick() {
  for (Pile& pile : piles_) pile.is_sought = false;
}

bool Site::WalkTo(int worker, Point to) {
  constexpr double kStride = 3 * kTickSeconds;
  Point& pos = workers_[worker].pos;
  const double distance = std::abs(to - pos);
  pos = distance <= kStride ? to : pos + (to - pos) * (kStride / distance);
  return pos == to;
}

bool Site::WalkToPile(int worker, int pile) {
  if (std::exchange(piles_[pile].is_sought, true)) ++races_;
  return WalkTo(worker, piles_[pile].spot);
}

bool Site::Take(int worker, int pile, int amount) {
  if (piles_[pile].left < amount) return false;
  piles_[pile].left -= amount;
  workers_[worker].load = amount;
  workers_[worker].load_for = piles_[pile].part;
  return true;
}

void Site::Unload(int worker) {
  parts_[workers_[worker].load_for].delivered += std::exchange(workers_[worker].load, 0);
}

const Pile* Site::Rain() {
  for (Pile& pile : piles_) {
    if (rained_ || !pile.is_sought || parts_[pile.part].material != "thatch") continue;
    rained_ = true;
    pile.left = 0;
    return &pile;
  }
  return nullptr;
}

}  // namespace builders
