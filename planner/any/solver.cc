#include "planner/any/solver.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "planner/any/changes.h"
#include "planner/any/first_state.h"
#include "planner/any/look_ahead.h"
#include "planner/any/lowering.h"
#include "planner/any/plan_reader.h"

namespace htn::any {
namespace {

constexpr std::int64_t kStepsPerWork = 4;
constexpr std::int64_t kWorkPerTurn = 60'000;
// The first strategy solves most requests, and a long plan gives it no sign of gaining.
constexpr std::int64_t kFirstShare = 3;
constexpr std::int64_t kMaxBytes = std::int64_t{4} << 30;  // Numbers are 32 bits.

}  // namespace

std::unique_ptr<Solver> Solver::For(const Domain& domain, const Request& request) {
  std::optional<Model> model =
      Lower(domain, request.world.objects, request.calls, request.script, request.goal);
  if (!model || !FindChanges(*model) || !LookAhead(*model)) return nullptr;
  std::unique_ptr<Solver> solver(new Solver(domain, request));
  solver->space_ = std::make_unique<Space>(domain, *std::move(model));

  LoadFirstState(domain, request.values, {domain.default_facts, request.world.facts, request.facts},
                 solver->space_->model.sorts, solver->space_->atoms);
  return solver;
}

Solver::Solver(const Domain& domain, const Request& request)
    : domain_(domain),
      max_bytes_(std::min(request.max_bytes, kMaxBytes)),
      makers_(request.strategies) {}

Solver::~Solver() = default;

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
  while (bytes() > max_bytes_) {
    const auto size = [](const auto& strategy) { return strategy ? strategy->bytes() : 0; };
    const auto largest =
        std::max_element(strategies_.begin(), strategies_.end(),
                         [&](const auto& a, const auto& b) { return size(a) < size(b); });
    if (largest == strategies_.end() || *largest == nullptr) return false;
    largest->reset();
  }
  const bool stays =
      turns_ > 0 && strategies_[current_] != nullptr && strategies_[current_]->IsGaining();
  for (std::size_t tries = 0; tries < makers_.size(); ++tries) {
    if (!stays) current_ = turns_++ % makers_.size();
    if (current_ == strategies_.size()) strategies_.push_back(makers_[current_](*space_));
    const std::int64_t length = kWorkPerTurn + space_->work / 256;
    turn_end_ = space_->work + (current_ == 0 ? kFirstShare : 1) * length;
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
