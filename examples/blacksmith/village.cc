#include "examples/blacksmith/village.h"

namespace blacksmith {

bool Village::Walk(const std::string& to, double seconds) {
  if (to != "anvil") return seconds >= 3;
  if (!tree_fell_ && seconds >= 1) Mishap(tree_fell_, "a tree falls across the road to the anvil");
  return false;
}

bool Village::TakeAxe(double seconds) {
  has_axe_ = Work(seconds);
  return has_axe_;
}

bool Village::Chop(double seconds) {
  if (!thief_came_ && seconds >= 1) {
    has_axe_ = false;
    Mishap(thief_came_, "a thief steals the axe");
  }
  return has_axe_ && Work(seconds);
}

bool Village::Mine(double seconds) {
  if (!seam_ended_ && swords_ > 0 && seconds >= 1) {
    ore_in_mine_ = 0;
    Mishap(seam_ended_, "the mine runs dry");
  }
  if (ore_in_mine_ == 0 || !Work(seconds)) return false;
  --ore_in_mine_;
  return true;
}

bool Village::Forge(double seconds) {
  if (!Work(seconds)) return false;
  ++swords_;
  return true;
}

void Village::Mishap(bool& happened, const std::string& news) {
  happened = true;
  ++mishaps_;
  news_.push_back(news);
}

}  // namespace blacksmith
