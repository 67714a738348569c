// What the actions of an HDDL request cost. A cost is a sum of numbers and of functions that no
// action changes, so it depends on the action's arguments alone.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "htn/problem.h"
#include "planner/any/model.h"
#include "planner/any/tuples.h"

namespace htn::any {

class Costs {
 public:
  // Nothing if the world gives a function a negative or huge value, which only a problem by name
  // can. The domain is HDDL, and must outlive the result. `model` must outlive the call only.
  static std::optional<Costs> For(const Domain& domain, const World& world, const Model& model);

  // Of an action whose arguments have values in `frame`.
  double Of(const Step& step, const Sort* frame);
  double OfPlan(Words steps);
  // No way to finish a method from this step costs less.
  double LeastFrom(int step) const { return least_from_[step]; }
  std::int64_t bytes() const { return entries_.bytes() + BytesOf(values_) + BytesOf(least_from_); }

 private:
  Costs(const Domain& domain, const Sorts& sorts) : domain_(&domain), sorts_(sorts) {}

  bool ReadFunctions(Words facts);
  double OfCall(int action);  // With `arguments_`.
  double Evaluate(const Expression& cost);
  double Least(const Expression& cost) const;
  void FindLeast(const Model& model);

  const Domain* domain_;
  Sorts sorts_;
  Tuples entries_;  // A function and its keys.
  std::vector<double> values_;
  std::vector<double> least_values_;  // By variable.
  std::vector<double> least_from_;
  std::vector<Sort> arguments_;
  std::vector<Sort> entry_;
};

}  // namespace htn::any
