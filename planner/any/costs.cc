#include "planner/any/costs.h"

#include <algorithm>
#include <limits>

#include "planner/model/lists.h"

namespace htn::any {
namespace {

constexpr double kLargestAmount = 1e100;  // No plan's total of these overflows.
constexpr double kImpossible = std::numeric_limits<double>::infinity();
constexpr int kMaxCostRounds = 64;
constexpr std::int64_t kMaxCostWork = 4'000'000;

}  // namespace

std::optional<Costs> Costs::For(const Domain& domain, const World& world, const Model& model) {
  Costs costs(domain, model.sorts);
  if (!costs.ReadFunctions(world.facts)) return std::nullopt;
  costs.FindLeast(model);
  return costs;
}

bool Costs::ReadFunctions(Words facts) {
  for (const FactView fact : FactList(*domain_, facts)) {
    entry_.assign(1, static_cast<Sort>(fact.number()));
    for (const Word key : fact.keys()) entry_.push_back(static_cast<Sort>(key));
    const int number = entries_.Add(entry_).number;
    values_.resize(entries_.size());
    values_[number] = ToFloat(fact.value().front());
  }
  least_values_.assign(domain_->variables.size(), kImpossible);
  std::vector<double> counts(least_values_.size());
  for (int i = 0; i < entries_.size(); ++i) {
    if (values_[i] < 0 || values_[i] > kLargestAmount) return false;
    const int function = entries_[i].front();
    least_values_[function] = std::min(least_values_[function], values_[i]);
    ++counts[function];
  }
  for (std::size_t function = 0; function < counts.size(); ++function) {
    double size = 1;
    for (const Type key : domain_->variables[function].keys)
      size *= sorts_.RangeOf(sorts_.Of(key)).size();
    if (counts[function] < size) least_values_[function] = 0;  // An entry that is not set is 0.
  }
  return true;
}

double Costs::Of(const Step& step, const Sort* frame) {
  ValuesOf(step.arguments, frame, arguments_);
  return OfCall(step.callee);
}

double Costs::OfPlan(Words steps) {
  double total = 0;
  while (!steps.empty()) {
    const Words call = TakeCall(*domain_, steps);
    arguments_.clear();
    for (const Word object : call.subspan(1)) arguments_.push_back(static_cast<Sort>(object));
    total += OfCall(static_cast<int>(call.front()));
  }
  return total;
}

double Costs::OfCall(int action) {
  const std::optional<Expression>& cost = domain_->actions[action].cost;
  return cost ? Evaluate(*cost) : 1;
}

double Costs::Evaluate(const Expression& cost) {
  if (cost.op == Op::kConstant) return ToFloat(cost.value);
  if (cost.op == Op::kAdd) return Evaluate(cost.operands[0]) + Evaluate(cost.operands[1]);
  entry_.assign(1, cost.index);
  for (const Expression& key : cost.operands) {
    entry_.push_back(key.op == Op::kLocal ? arguments_[key.index]
                                          : sorts_.Constant(key.index, key.value));
  }
  const int number = entries_.Find(entry_);
  return number == Tuples::kAbsent ? 0 : values_[number];
}

double Costs::Least(const Expression& cost) const {
  if (cost.op == Op::kConstant) return ToFloat(cost.value);
  if (cost.op == Op::kAdd) return Least(cost.operands[0]) + Least(cost.operands[1]);
  return least_values_[cost.index];
}

// The bounds rise from 0, so they are sound after any number of rounds.
void Costs::FindLeast(const Model& model) {
  std::vector<double> least(model.methods_of.size());  // By callee.
  for (std::size_t i = 0; i < domain_->actions.size(); ++i) {
    const std::optional<Expression>& cost = domain_->actions[i].cost;
    least[i] = cost ? Least(*cost) : 1;
  }
  least_from_.assign(model.steps.size(), 0);
  bool rose = true;
  for (int round = 0;
       rose && round < kMaxCostRounds && round * std::ssize(model.steps) < kMaxCostWork; ++round) {
    for (const Method& method : model.methods) {
      for (int i = method.last_step - 1; i >= method.first_step; --i)
        least_from_[i] = least[model.steps[i].callee] + least_from_[i + 1];
    }
    rose = false;
    for (std::size_t task = domain_->actions.size(); task < least.size(); ++task) {
      double best = kImpossible;
      for (const int method : model.methods_of[task])
        best = std::min(best, least_from_[model.methods[method].first_step]);
      rose |= best > least[task];
      least[task] = best;
    }
  }
}

}  // namespace htn::any
