// The plans after the first, for `Options::plans`: the best few different ones that are offered.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "htn/planner.h"
#include "planner/base/hash128.h"

namespace htn {

inline constexpr int kMaxPlans = 1000;

// What is wrong with `options.plans`, or nothing.
std::string CheckPlanCount(const Options& options);

class PlanList {
 public:
  struct Plan {
    std::vector<Word> steps;  // These five are as in `Result`.
    std::vector<Word> tasks_left;
    std::vector<Word> waits;
    std::vector<Word> alongside;
    std::vector<Word> holds;
    std::vector<Word> places;  // As in `RunningPlan`.
    double value = 0;
    double merit = 0;  // Greater is better. Plans of equal merit keep their order.
  };

  // Takes up to `room` plans that differ from `first`.
  PlanList(const Result& first, std::size_t room);

  void Offer(Plan plan);
  void KeepFirst(std::size_t count) { plans_.resize(count); }

  bool is_full() const { return plans_.size() == room_; }
  std::span<Plan> plans() { return plans_; }  // The best first.
  std::int64_t bytes() const { return bytes_; }

  // Views into the list.
  const std::vector<Result>& Finish(bool is_proven);

 private:
  std::size_t room_;
  std::vector<Plan> plans_;
  absl::flat_hash_set<Hash128> known_;
  std::int64_t bytes_ = 0;
  std::vector<Result> results_;
};

}  // namespace htn
