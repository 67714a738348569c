#include "planner/any/landmarks.h"

#include <algorithm>
#include <optional>

#include "absl/container/flat_hash_map.h"

namespace htn::any {
namespace {

constexpr std::int64_t kMaxLandmarksWork = 500'000;

}  // namespace

Landmarks::Landmarks(const Model& model, Atoms& atoms, const States& states, std::int64_t& work)
    : model_(model), atoms_(atoms), states_(states), work_(work) {
  absl::flat_hash_map<Fact, int> numbers;
  const auto number_of = [&](Fact fact) {
    const auto [entry, is_new] = numbers.try_emplace(fact, size());
    if (is_new) facts_.push_back(fact);
    return entry->second;
  };
  for (const Literal& literal : model.goal) number_of(atoms.Add(literal, nullptr));
  goal_count_ = size();

  std::vector<std::vector<const Step*>> makers(2 * model.is_static.size());
  for (const Step& step : model.steps) {
    for (const Effect& effect : step.effects) {
      std::vector<const Step*>& steps = makers[effect.literal.kind()];
      if (steps.empty() || steps.back() != &step) steps.push_back(&step);
    }
  }
  for (int landmark = 0; landmark < size(); ++landmark) {
    needs_first_.emplace_back();
    if (work_ > kMaxLandmarksWork) continue;
    const Fact fact = facts_[landmark];
    for (const Fact condition : SharedConditions(fact, makers[atoms.KindOf(fact)])) {
      needs_first_.back().push_back(number_of(condition));
    }
  }
  is_needed_.resize(facts_.size());
}

std::vector<Fact> Landmarks::SharedConditions(Fact fact, const std::vector<const Step*>& steps) {
  std::optional<std::vector<Fact>> shared;
  for (const Step* step : steps) {
    for (const Effect& effect : step->effects) {
      ++work_;
      if (effect.literal.kind() != atoms_.KindOf(fact)) continue;
      std::vector<Sort> frame = model_.methods[step->method].frame;
      work_ += std::ssize(frame);
      if (!Unify(model_.sorts, effect.literal.terms, atoms_.ArgumentsOf(AtomOf(fact)),
                 frame.data())) {
        continue;
      }
      std::vector<Fact> own;
      for (const Literal& literal : step->conditions()) {
        if (model_.is_static[literal.predicate] || !IsGround(literal.terms, frame.data())) continue;
        const Fact condition = atoms_.Add(literal, frame.data());
        if (!shared || std::find(shared->begin(), shared->end(), condition) != shared->end()) {
          own.push_back(condition);
        }
      }
      if (own.empty()) return {};
      shared = std::move(own);
    }
  }
  return shared.value_or(std::vector<Fact>());
}

void Landmarks::Update() {
  if (state_ == states_.current()) return;
  state_ = states_.current();
  for (const int landmark : needed_) is_needed_[landmark] = 0;
  needed_.clear();
  const auto consider = [this](int landmark) {
    if (is_needed_[landmark] != 0 || atoms_.Holds(facts_[landmark])) return;
    is_needed_[landmark] = 1;
    needed_.push_back(landmark);
  };
  for (int landmark = 0; landmark < goal_count_; ++landmark) consider(landmark);
  for (std::size_t i = 0; i < needed_.size(); ++i) {
    for (const int earlier : needs_first_[needed_[i]]) consider(earlier);
  }
  work_ += goal_count_ / 8 + std::ssize(needed_) / 2;
}

}  // namespace htn::any
