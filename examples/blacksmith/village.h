// The smith's world, with three mishaps in store. Nothing here knows of planning.
#pragma once

#include <string>
#include <utility>
#include <vector>

namespace blacksmith {

class Village {
 public:
  // Each is given the seconds spent on it so far, and returns true once it is done.
  bool Walk(const std::string& to, double seconds);
  bool Detour(double seconds) const { return seconds >= 6; }
  bool Work(double seconds) const { return seconds >= 2; }
  bool TakeAxe(double seconds);
  bool Chop(double seconds);
  bool Mine(double seconds);
  bool Forge(double seconds);

  bool has_axe() const { return has_axe_; }
  int ore_in_mine() const { return ore_in_mine_; }
  int swords() const { return swords_; }
  int mishaps() const { return mishaps_; }

  // What has gone wrong since the last call.
  std::vector<std::string> TakeNews() { return std::exchange(news_, {}); }

 private:
  void Mishap(bool& happened, const std::string& news);

  bool has_axe_ = true;
  int ore_in_mine_ = 5;
  int swords_ = 0;
  bool thief_came_ = false;
  bool tree_fell_ = false;
  bool seam_ended_ = false;
  int mishaps_ = 0;
  std::vector<std::string> news_;
};

}  // namespace blacksmith
