#include "server/scheduling/sliced_search.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <utility>

#include "planner/compiler/program.h"
#include "planner/compiler/walk.h"

namespace htn::server {
namespace {

// Filling this much memory, or compiling this many terms, takes about as long as a slice.
constexpr std::int64_t kSlowBytes = 1 << 20;
constexpr std::int64_t kSlowTerms = 2000;

constexpr std::int64_t kBytesPerWord = sizeof(Word);
constexpr std::int64_t kBytesPerFactWord = 48;  // With its share of a sparse table and its indexes.
constexpr std::int64_t kMostDenseWords = 1 << 24;  // A world with more is refused as it loads.
constexpr std::int64_t kBytesPerCallWord = 64;     // With its share of a frame.
constexpr std::int64_t kBytesPerTerm = 256;        // While it is compiled.
constexpr std::int64_t kStepsPerTerm = 50;
constexpr std::int64_t kStepsPerScript = 1000;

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
  return std::min(dense, kMostDenseWords) * kBytesPerWord + facts * kBytesPerFactWord;
}

// With derived values written out. Compiling takes time and memory in proportion.
template <typename Part>
std::int64_t TermsOf(const Program& program, const Part& part) {
  std::int64_t terms = 1;
  ForEachExpression(part, [&](const Expression& expression) {
    terms += program.analysis().traits.Of(expression).size;
  });
  return terms;
}

std::int64_t ScriptTerms(const Program& program, const Script& script) {
  std::int64_t terms = std::ssize(script.subtasks) + TermsOf(program, script.choice) +
                       TermsOf(program, std::span(script.subtasks));
  for (const Expression& goal : script.goal) terms += program.analysis().traits.Of(goal).size;
  return terms;
}

bool IsSlowToCompile(const Program& program) {
  std::int64_t terms = 0;
  const auto is_over = [&](const auto& callee) {
    return (terms += TermsOf(program, callee)) > kSlowTerms;
  };
  return std::ranges::any_of(program.domain().actions, is_over) ||
         std::ranges::any_of(program.domain().tasks, is_over);
}

// Remembers the kinds of request whose code is compiled. It may forget one, which costs a detour.
class CompiledKinds {
 public:
  CompiledKinds(const Order& order, const Problem& problem) {
    const Options& options = order.options;
    const int flags = options.explain | options.running << 1 | options.decompose << 2;
    kind_ = order.program->id() << 8 | static_cast<int>(problem.objective) << 3 | flags;
  }

  bool Has() const { return Place() == kind_; }
  void Add() const { Place() = kind_; }

 private:
  static constexpr std::size_t kPlaces = 4093;  // A prime.

  std::atomic<std::int64_t>& Place() const {
    static std::array<std::atomic<std::int64_t>, kPlaces> places{};
    return places[kind_ % kPlaces];
  }

  std::int64_t kind_ = 0;
};

}  // namespace

SlicedSearch::SlicedSearch(const Scheduler& scheduler, const Order& order, const Problem& problem,
                           std::int64_t start_bytes)
    : scheduler_(scheduler),
      order_(order),
      problem_(problem),
      planner_(scheduler.planners),
      start_steps_(std::ssize(problem.calls) + std::ssize(problem.goal)),
      kept_bytes_(start_bytes + start_steps_ * kBytesPerCallWord),
      world_bytes_(WorldBytes(*order.program, problem.world) +
                   std::ssize(problem.facts) * kBytesPerFactWord) {
  if (problem.script != nullptr) {
    const std::int64_t terms = ScriptTerms(*order.program, *problem.script);
    start_steps_ += kStepsPerScript + terms * kStepsPerTerm;
    kept_bytes_ += terms * kBytesPerTerm;
  }
  if (const CompiledKinds kinds(order, problem); !kinds.Has()) {
    compiles_ = IsSlowToCompile(*order.program);
    if (!compiles_) kinds.Add();
  }
}

absl::StatusOr<std::int64_t> SlicedSearch::BeginSlice() {
  const bool is_large = kept_bytes_ + world_bytes_ > kSlowBytes;
  const bool was_queued = std::exchange(queued_, true);
  if (!was_queued && (is_large || compiles_)) return 0;
  absl::Status status = was_queued ? order_.caller->Interruption() : absl::OkStatus();
  if (++slices_ == 1) {
    if (status.ok() && is_large) status = planner_.Charge(kept_bytes_ + world_bytes_);
    if (status.ok()) status = planner_->Load(order_.program, problem_.world);
  }
  if (!status.ok()) return status;
  return was_queued ? scheduler_.slice_steps : scheduler_.FirstSliceSteps();
}

absl::Status SlicedSearch::Pause(std::int64_t held_bytes) {
  return planner_.Charge((slices_ > 0 ? kept_bytes_ : 0) + held_bytes);
}

void SlicedSearch::NoteCompiled() const {
  if (compiles_) CompiledKinds(order_, problem_).Add();
}

}  // namespace htn::server
