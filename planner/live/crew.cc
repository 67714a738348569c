#include "planner/live/crew.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <mutex>
#include <utility>

#include "planner/live/domain_world.h"

namespace htn {
namespace {

constexpr int kMostHelpers = 15;
// What it costs to wake a thread, and to copy a world for it.
constexpr std::int64_t kWakeSteps = 20'000;
constexpr std::int64_t kCopiedBytesPerStep = 64;

// Lets helpers in for as long as there is work. It outlives those that start late.
class Gate {
 public:
  explicit Gate(absl::FunctionRef<void(std::size_t)> help) : help_(help) {}

  void Help() {
    std::unique_lock lock(mutex_);
    if (is_closed_) return;
    const std::size_t helper = entered_++;
    lock.unlock();
    help_(helper);
    lock.lock();
    ++left_;
    has_left_.notify_one();
  }

  // Waits for those who are inside.
  void Close() {
    std::unique_lock lock(mutex_);
    is_closed_ = true;
    has_left_.wait(lock, [this] { return left_ == entered_; });
  }

 private:
  const absl::FunctionRef<void(std::size_t)> help_;
  std::mutex mutex_;
  std::condition_variable has_left_;
  bool is_closed_ = false;
  std::size_t entered_ = 0;
  std::size_t left_ = 0;
};

}  // namespace

void Crew::SetHelpers(HelperThreads helpers) {
  helpers_ = std::move(helpers);
  helpers_.count = helpers_.start ? std::clamp(helpers_.count, 0, kMostHelpers) : 0;
}

void Crew::Run(std::span<const Round::Stage> stages, std::size_t parts, std::int64_t steps,
               Work work) {
  std::atomic<std::size_t> next = 0;
  const auto take_parts = [&](std::span<Search* const> searches) {
    for (std::size_t part = next++; part < parts; part = next++) work(part, searches);
  };
  own_searches_.clear();
  for (const Round::Stage& stage : stages) own_searches_.push_back(&stage.world->search());
  if (helpers_.count == 0 || steps < 2 * kWakeSteps) return take_parts(own_searches_);

  std::int64_t helper_steps = kWakeSteps;
  for (const Search* search : own_searches_) helper_steps += search->bytes() / kCopiedBytesPerStep;
  const std::int64_t worth = std::min(steps / helper_steps, static_cast<std::int64_t>(parts)) - 1;
  const auto count = static_cast<std::size_t>(std::clamp<std::int64_t>(worth, 0, helpers_.count));
  CopyWorlds(stages, count);
  const auto help = [&](std::size_t helper) { take_parts(kits_[helper].searches); };
  const auto gate = std::make_shared<Gate>(help);
  try {
    for (std::size_t i = 0; i < count; ++i) helpers_.start([gate] { gate->Help(); });
  } catch (...) {  // NOLINT(bugprone-empty-catch): it is a job that never starts.
  }
  take_parts(own_searches_);
  gate->Close();
}

void Crew::CopyWorlds(std::span<const Round::Stage> stages, std::size_t count) {
  kits_.resize(std::max(kits_.size(), count));
  for (; current_copies_ < count; ++current_copies_) {
    Kit& kit = kits_[current_copies_];
    while (kit.copies.size() < stages.size())
      kit.searches.push_back(&kit.copies.emplace_back(std::make_unique<Copy>())->search);
    for (std::size_t i = 0; i < stages.size(); ++i) {
      Copy& copy = *kit.copies[i];
      copy.world.objects.counts = stages[i].world->objects().counts;
      copy.search.CopyWorld(stages[i].world->search(), copy.world);
    }
  }
}

std::int64_t Crew::bytes() const {
  std::int64_t bytes = 0;
  for (const Kit& kit : kits_) {
    for (const Search* search : kit.searches) bytes += std::int64_t{sizeof(Copy)} + search->bytes();
  }
  return bytes;
}

}  // namespace htn
