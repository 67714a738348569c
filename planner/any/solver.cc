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
constexpr double kTie = 1e-9;                              // Relative.

}  // namespace

std::unique_ptr<Solver> Solver::For(const Domain& domain, const Request& request) {
  std::optional<Model> model =
      Lower(domain, request.world.objects, request.calls, request.script, request.goal);
  if (!model || !FindChanges(*model) || !LookAhead(*model)) return nullptr;
  std::unique_ptr<Solver> solver(new Solver(domain, request));
  solver->space_ = std::make_unique<Space>(domain, *std::move(model));
  if (!request.improvers.empty()) {
    solver->space_->costs = Costs::For(domain, request.world, solver->space_->model);
    if (!solver->space_->costs) return nullptr;
  }

  LoadFirstState(domain, request.values, {domain.default_facts, request.world.facts, request.facts},
                 solver->space_->model.sorts, solver->space_->atoms);
  return solver;
}

Solver::Solver(const Domain& domain, const Request& request)
    : domain_(domain),
      max_bytes_(std::min(request.max_bytes, kMaxBytes)),
      makers_(request.strategies),
      improvers_(request.improvers) {}

Solver::~Solver() = default;

Solver::End Solver::Advance(std::int64_t until) {
  while (steps() < until) {
    if (space_->work >= turn_end_ && !BeginTurn()) return End::kOutOfMemory;
    Strategy& strategy = *strategies_[current_];
    if (!strategy.Step()) return End::kNoPlan;
    const Chart& chart = strategy.chart();
    if (chart.solution() == Chart::kNone ||
        (space_->cost_limit && chart.node(chart.solution()).cost >= *space_->cost_limit)) {
      continue;
    }
    return TakePlan(chart) ? End::kFound : End::kOutOfMemory;
  }
  return End::kNone;
}

// Returns false, and keeps the plan before, if this one is too long for the memory.
bool Solver::TakePlan(const Chart& chart) {
  std::vector<Word> steps;
  std::vector<Word> tree;
  if (!ReadPlan(domain_, space_->model, chart, max_bytes_ / 2, steps, tree)) return false;
  plan = std::move(steps);
  decomposition = std::move(tree);
  if (space_->costs) cost = space_->costs->OfPlan(plan);
  if (space_->cost_limit) {
    space_->work += std::ssize(decomposition);
    Undercut(chart.node(chart.solution()).cost);
  }
  return true;
}

void Solver::Undercut(double limit) {
  if (!space_->cost_limit) {
    strategies_.clear();
    makers_ = improvers_;
    turns_ = turn_end_ = 0;
  }
  limit *= 1 - kTie;
  space_->cost_limit = std::min(space_->cost_limit.value_or(limit), limit);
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
  std::int64_t total = space_->atoms.bytes() + space_->states.bytes() + BytesOf(plan) +
                       BytesOf(decomposition) + (space_->costs ? space_->costs->bytes() : 0);
  for (const std::unique_ptr<Strategy>& strategy : strategies_)
    total += strategy ? strategy->bytes() : 0;
  return total;
}

}  // namespace htn::any
