// The goal's facts, and facts that every way to them passes through: if all the actions that can
// make a needed fact true share a condition, then that is needed first.
#pragma once

#include <cstdint>
#include <vector>

#include "planner/any/atoms.h"
#include "planner/any/model.h"
#include "planner/any/states.h"

namespace htn::any {

class Landmarks {
 public:
  Landmarks(const Model& model, Atoms& atoms, const States& states, std::int64_t& work);

  int size() const { return static_cast<int>(facts_.size()); }
  int goal_count() const { return goal_count_; }  // The goal's own facts come first.
  Fact fact(int landmark) const { return facts_[landmark]; }

  // Whether it is false in the current state, and must yet come true.
  bool IsNeeded(int landmark) {
    Update();
    return is_needed_[landmark] != 0;
  }
  int NeededCount() {
    Update();
    return static_cast<int>(needed_.size());
  }

 private:
  std::vector<Fact> SharedConditions(Fact fact, const std::vector<const Step*>& steps);
  void Update();

  const Model& model_;
  Atoms& atoms_;
  const States& states_;
  std::int64_t& work_;
  int goal_count_ = 0;
  std::vector<Fact> facts_;
  std::vector<std::vector<int>> needs_first_;
  int state_ = -1;  // That the rest are for.
  std::vector<int> needed_;
  std::vector<std::uint8_t> is_needed_;
};

}  // namespace htn::any
