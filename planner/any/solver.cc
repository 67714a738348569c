#include "planner/any/solver.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "planner/any/changes.h"
#include "planner/any/diver.h"
#include "planner/any/formula_lowering.h"
#include "planner/any/look_ahead.h"
#include "planner/any/lowering.h"
#include "planner/any/plan_reader.h"

namespace htn::any {
namespace {

constexpr std::int64_t kStepsPerWork = 4;
constexpr std::int64_t kWorkPerTurn = 100'000;
constexpr std::int64_t kMaxBytes = std::int64_t{8} << 30;  // Numbers are 32 bits.

using Maker = std::unique_ptr<Strategy> (*)(Space&);

template <bool kShortestFirst>
std::unique_ptr<Strategy> Dive(Space& space) {
  return std::make_unique<Diver>(
      space, kShortestFirst ? ShortestFirst(space.model) : space.model.methods_of);
}

// In the order of their turns. Each is set up at its first.
constexpr Maker kStrategies[] = {
    Dive<true>,         [](Space& space) { return Explore(space, Distance::kLeastSoFar); },
    Dive<false>,        [](Space& space) { return Explore(space, Distance::kOwn); },
    FollowRelaxedPlans, Climb,
};

}  // namespace

std::unique_ptr<Solver> Solver::For(const Domain& domain, const Request& request) {
  std::optional<Model> model =
      Lower(domain, request.world.objects, request.calls, request.script, request.goal);
  if (!model || !FindChanges(*model) || !LookAhead(*model)) return nullptr;
  std::unique_ptr<Solver> solver(new Solver(domain, std::min(request.max_bytes, kMaxBytes)));
  solver->space_ = std::make_unique<Space>(domain, *std::move(model));

  std::vector<Word> plain;  // The variables without keys, as facts.
  const Word* value = request.values.data();
  for (int i = 0; i < std::ssize(domain.variables); ++i) {
    const Variable& variable = domain.variables[i];
    if (!variable.keys.empty()) continue;
    const bool is_state = variable.scope == Scope::kState;
    if (FormulaLowering::IsPredicate(variable)) {
      plain.insert(plain.end(), {i, is_state ? *value : variable.initial[0]});
    }
    if (is_state) value += variable.type.width();
  }
  for (const Words facts :
       {Words(plain), Words(domain.default_facts), Words(request.world.facts), request.facts}) {
    solver->LoadFacts(facts);
  }
  return solver;
}

Solver::Solver(const Domain& domain, std::int64_t max_bytes)
    : domain_(domain), max_bytes_(max_bytes) {}

Solver::~Solver() = default;

void Solver::LoadFacts(Words facts) {
  std::vector<Sort> tuple;
  for (const Word* word = facts.data(); word != facts.data() + facts.size();) {
    tuple.assign(1, static_cast<Sort>(*word++));
    const Variable& variable = domain_.variables[tuple[0]];
    for (const Type key : variable.keys) tuple.push_back(space_->model.sorts.ValueOf(key, *word++));
    if (FormulaLowering::IsPredicate(variable)) {
      const int atom = space_->atoms.Add(tuple);
      if (!space_->atoms.Holds(FactOf(atom, *word != 0))) space_->atoms.Flip(atom);
    }
    word += variable.type.width();
  }
}

Solver::End Solver::Advance(std::int64_t until) {
  while (steps() < until) {
    if (space_->work >= turn_end_ && !BeginTurn()) return End::kOutOfMemory;
    Strategy& strategy = *strategies_[current_];
    if (!strategy.Step()) return End::kNoPlan;
    if (strategy.chart().solution() == Chart::kNone) continue;
    const bool fits =
        ReadPlan(domain_, space_->model, strategy.chart(), max_bytes_ / 2, plan, decomposition);
    return fits ? End::kFound : End::kOutOfMemory;
  }
  return End::kNone;
}

// Returns false if memory has run out for every strategy.
bool Solver::BeginTurn() {
  while (bytes() > max_bytes_ / 2) {
    const auto size = [](const auto& strategy) { return strategy ? strategy->bytes() : 0; };
    const auto largest =
        std::max_element(strategies_.begin(), strategies_.end(),
                         [&](const auto& a, const auto& b) { return size(a) < size(b); });
    if (largest == strategies_.end() || *largest == nullptr) return false;
    largest->reset();
  }
  const bool stays =
      turns_ > 0 && strategies_[current_] != nullptr && strategies_[current_]->IsForced();
  for (std::size_t tries = 0; tries < std::size(kStrategies); ++tries) {
    if (!stays) current_ = turns_++ % std::size(kStrategies);
    if (current_ == strategies_.size()) strategies_.push_back(kStrategies[current_](*space_));
    turn_end_ = space_->work + kWorkPerTurn + space_->work / 64;
    if (strategies_[current_] != nullptr) return true;
  }
  return false;
}

std::int64_t Solver::steps() const { return space_->work * kStepsPerWork; }

std::int64_t Solver::bytes() const {
  std::int64_t total =
      space_->atoms.bytes() + space_->states.bytes() + BytesOf(plan) + BytesOf(decomposition);
  for (const std::unique_ptr<Strategy>& strategy : strategies_)
    total += strategy ? strategy->bytes() : 0;
  return total;
}

}  // namespace htn::any
