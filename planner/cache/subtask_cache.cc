#include "planner/cache/subtask_cache.h"

#include <algorithm>
#include <utility>

#include "planner/machine/headway.h"
#include "planner/machine/writes.h"
#include "planner/model/lists.h"

namespace htn {
namespace {

// A search may spend this much on misses, and a share of its own steps.
constexpr std::int64_t kFirstAllowance = 1000;
constexpr std::int64_t kStepsPerAllowance = 64;
constexpr int kRestCalls = 16;

// The words of an entry. The plan follows, and then the writes.
enum Field { kEnding, kSteps, kWaste, kBytes, kPlanSize, kFields };
enum Ending : Word { kFails, kSucceedsOnce, kSucceeds };

// What each of `Code::memo` stands for.
enum Point { kReturned, kFailed, kRetried };

// A run's callee returns through a frame of its own, which holds where it was to return to.
constexpr int kRun = frame::kContext;
constexpr int kFrameSize = frame::kArguments;

}  // namespace

void SubtaskCache::Begin(const CacheSession::Request& request) {
  request_ = &request;
  allowance_ = kFirstAllowance;
  hidden_bytes_ = peak_bytes_ = peak_waste_ = 0;
  runs_.clear();
  keys_.clear();
}

bool SubtaskCache::Watch(const Limits& limits) {
  limits_ = limits;
  peak_waste_ = std::max(peak_waste_, WasteOf(machine_));
  peak_bytes_ = std::max(peak_bytes_, machine_.used_bytes() + hidden_bytes_);
  return peak_bytes_ < limits.bytes / 2;
}

Target SubtaskCache::Enter(Word callee, Target body) {
  if (allowance_ + machine_.steps() / kStepsPerAllowance < 0) return body;
  Rest& rest = RestOf(callee);
  if (rest.calls > 0 && rest.callee == callee && rest.program == request_->program->id()) {
    --rest.calls;
    return body;
  }
  MakeKey(callee);
  const std::int64_t visited = machine_.trail.size() - machine_.trail_base;
  allowance_ -= session_.PayToFind(key_, visited);
  if (request_->options->cache->Find(key_, value_, PlanCache::Kind::kSubtask)) {
    return Fits() ? Apply(body) : body;
  }
  const std::int64_t key = std::ssize(keys_);
  Append(keys_, key_);
  Divert({.callee = callee,
          .key = key,
          .key_end = std::ssize(keys_),
          .steps = machine_.steps(),
          .waste = WasteOf(machine_)});
  return body;
}

void SubtaskCache::MakeKey(Word callee) {
  const Footprint& footprint = request_->program->footprint(callee);
  key_ = {request_->program->id(), machine_.max_depth, callee};
  Append(key_, {machine_.memory + machine_.frame + frame::kArguments,
                static_cast<std::size_t>(machine_.code->entry(callee).argument_words)});
  Append(key_, request_->world->objects.counts);
  session_.AddSignature(*request_, footprint, machine_.memory, key_);
  if (!footprint.uses_tables) return;
  ListTableWrites(machine_, request_->program->domain(), machine_.trail_base, key_,
                  [&](int variable) {
                    return footprint.variables[variable].kind != Footprint::Use::Kind::kNone;
                  });
}

bool SubtaskCache::Fits() const {
  const std::int64_t end = machine_.steps() + value_[kSteps];
  const bool passes_checks =
      end < limits_.next_check ||
      WasteOf(machine_) + value_[kWaste] + Headway::kUnseenWaste < limits_.waste;
  return end < limits_.steps && passes_checks &&
         machine_.used_bytes() + hidden_bytes_ + value_[kBytes] < limits_.bytes / 4;
}

Target SubtaskCache::Apply(Target body) {
  const Word steps = value_[kSteps];
  allowance_ += steps;
  session_.EarnBySparing(steps);
  peak_waste_ = std::max(peak_waste_, WasteOf(machine_) + value_[kWaste]);
  peak_bytes_ = std::max(peak_bytes_, machine_.used_bytes() + hidden_bytes_ + value_[kBytes]);
  machine_.AddSteps(steps);
  if (value_[kEnding] == kFails) return machine_.code->resume;

  hidden_bytes_ += value_[kBytes];
  if (value_[kEnding] == kSucceeds) {
    machine_.ReserveHeap(2);
    machine_.memory[machine_.heap++] = AsWord(body);
    machine_.memory[machine_.heap++] = steps;
    PushChoice(kRetried, machine_.frame);
  }
  const Words plan = Words(value_).subspan(kFields, value_[kPlanSize]);
  machine_.ReservePlan(std::ssize(plan));
  machine_.plan.top = std::copy(plan.begin(), plan.end(), machine_.plan.top);
  RepeatWrites(Words(value_).subspan(kFields + plan.size()), machine_);
  return Leave();
}

void SubtaskCache::PushChoice(int which, std::int64_t frame) {
  *machine_.choices.top++ = {machine_.code->memo[which], frame, machine_.heap, machine_.trail.top,
                             machine_.plan.top,          0};
}

// Makes the present frame's task return, or fail, through this cache.
void SubtaskCache::Divert(Run run) {
  machine_.ReserveHeap(kFrameSize);
  const std::int64_t own = std::exchange(machine_.heap, machine_.heap + kFrameSize);
  for (const int word : {frame::kReturnTo, frame::kReturnFrame}) {
    machine_.memory[own + word] = machine_.memory[machine_.frame + word];
  }
  machine_.memory[own + kRun] = std::ssize(runs_);
  machine_.Write(machine_.frame + frame::kReturnTo, AsWord(machine_.code->memo[kReturned]));
  machine_.Write(machine_.frame + frame::kReturnFrame, own);
  if (!run.is_replay) PushChoice(kFailed, own);
  run.trail = machine_.trail.size();
  run.plan = machine_.plan.size();
  run.choices = machine_.choices.size();
  runs_.push_back(run);
}

Target SubtaskCache::Resume(int which) {
  if (which == kRetried) {
    const Word* const saved = machine_.memory + machine_.heap - 2;
    const Target body = AsTarget(saved[0]);
    machine_.AddSteps(-saved[1]);
    Divert({.is_replay = true});
    return body;
  }
  Run& run = runs_[machine_.memory[machine_.frame + kRun]];
  const bool is_first = !std::exchange(run.has_returned, true);
  if (which == kFailed) {
    if (is_first) Store(run, kFails);
    return machine_.code->resume;
  }
  if (is_first && run.is_replay) return machine_.code->resume;
  if (is_first) {
    const bool is_only = machine_.choices.size() == run.choices;
    Store(run, is_only ? kSucceedsOnce : kSucceeds);
    if (is_only) --machine_.choices.top;
  }
  return Leave();
}

// Returns from the present frame.
Target SubtaskCache::Leave() {
  const Word* const own = machine_.memory + machine_.frame;
  machine_.frame = own[frame::kReturnFrame];
  return AsTarget(own[frame::kReturnTo]);
}

void SubtaskCache::Store(const Run& run, Word ending) {
  const std::int64_t steps = machine_.steps() - run.steps;
  if (steps < min_steps) {
    RestOf(run.callee) = {request_->program->id(), run.callee, kRestCalls};
    return;
  }
  Watch(limits_);
  value_ = {ending, steps, peak_waste_ - run.waste, peak_bytes_, machine_.plan.size() - run.plan};
  value_.insert(value_.end(), machine_.plan.begin() + run.plan, machine_.plan.top);
  ListWrites(machine_, run.trail, value_);
  session_.PayToStore(value_);
  request_->options->cache->Insert(Words(keys_).subspan(run.key, run.key_end - run.key), value_,
                                   PlanCache::Kind::kSubtask);
}

}  // namespace htn
