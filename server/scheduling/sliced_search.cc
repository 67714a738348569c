#include "server/scheduling/sliced_search.h"

#include <algorithm>
#include <utility>

#include "planner/check/expanded_size.h"
#include "planner/compiler/program.h"
#include "planner/search/network.h"
#include "server/scheduling/domain_memory.h"

namespace htn::server {
namespace {

// Filling this much memory takes about as long as a slice.
constexpr std::int64_t kSlowBytes = 1 << 20;

constexpr std::int64_t kBytesPerDenseWord = 2 * sizeof(Word);
constexpr std::int64_t kBytesPerFactWord = 48;  // With its share of a sparse table and its indexes.
constexpr std::int64_t kMostDenseWords = 1 << 24;  // A world with more is refused as it loads.
constexpr std::int64_t kBytesPerCallWord = 64;     // With its share of a frame.
constexpr std::int64_t kStepsPerTerm = 50;
constexpr std::int64_t kStepsPerCompilation = 1000;

// It takes every table to have a row for every object.
std::int64_t WorldBytes(const Program& program, const World& world) {
  std::int64_t objects = 0;
  for (const Word count : world.objects.counts)
    objects += std::clamp<Word>(count, 0, kMostDenseWords);
  objects = std::min(objects, kMostDenseWords);
  std::int64_t dense = program.layout().tables;
  for (const Storage& storage : program.layout().variables) {
    dense += storage.row_size * (storage.object_key ? objects : 1);
  }
  const std::int64_t facts = std::ssize(world.facts) + std::ssize(program.domain().default_facts);
  return std::min(dense, kMostDenseWords) * kBytesPerDenseWord + facts * kBytesPerFactWord;
}

// What is compiled as an agent starts. An initial network is compiled with a copy of the domain.
std::int64_t TermsForEachAgent(const Order& order, const Problem& problem) {
  if (problem.script == nullptr) return 0;
  return ExpandedSize(order.program->domain(), *problem.script) +
         (IsNetwork(*problem.script) ? 2 * TermsOf(order.program) : 0);
}

}  // namespace

SlicedSearch::SlicedSearch(const Scheduler& scheduler, const Order& order, const Problem& problem,
                           std::int64_t own_bytes)
    : scheduler_(scheduler),
      order_(order),
      problem_(problem),
      options_(order.OptionsFor(problem)),
      planner_(scheduler.planners),
      start_steps_(std::ssize(problem.calls) + std::ssize(problem.goal)),
      kept_bytes_(own_bytes + start_steps_ * kBytesPerCallWord),
      world_bytes_(WorldBytes(*order.program, problem.world) +
                   std::ssize(problem.facts) * kBytesPerFactWord) {
  const std::int64_t terms = TermsForEachAgent(order, problem);
  if (terms > 0) start_steps_ += kStepsPerCompilation + terms * kStepsPerTerm;
  kept_bytes_ += terms * kBytesPerTerm;
  // These solvers may take in the domain and the world. Partial orders add a copy of the domain.
  const bool is_hddl = order.program->domain().hddl;
  if (problem.objective == Objective::kAny || (is_hddl && problem.objective != Objective::kFirst)) {
    kept_bytes_ += (is_hddl ? 2 : 1) * TermsOf(order.program) * kBytesPerTerm;
    if (is_hddl)
      start_steps_ += TermsOf(order.program) * kStepsPerTerm + std::ssize(problem.world.facts);
  }
}

absl::StatusOr<std::int64_t> SlicedSearch::BeginSlice() {
  const bool is_large = start_bytes() > kSlowBytes;
  const bool was_queued = std::exchange(queued_, true);
  if (!was_queued && (is_large || IsSlowToPrepare(order_.program, options_))) return 0;
  absl::Status status = was_queued ? order_.caller->Interruption() : absl::OkStatus();
  if (++slices_ == 1) {
    if (status.ok()) status = PrepareCode(order_.program, options_);
    if (status.ok() && is_large) status = planner_.Charge(start_bytes());
    if (status.ok()) status = planner_->Load(order_.program, problem_.world);
  } else if (status.ok() && slices_ == 2) {
    status = PrepareCode(order_.program, options_, SearchLength::kLong);
  }
  if (!status.ok()) return status;
  return was_queued ? scheduler_.slice_steps : scheduler_.FirstSliceSteps();
}

absl::Status SlicedSearch::Pause(std::int64_t held_bytes) {
  return planner_.Charge((slices_ > 0 ? kept_bytes_ : 0) + held_bytes);
}

}  // namespace htn::server
