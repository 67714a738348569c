#include "server/scheduling/thread_pool.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"

namespace htn::server {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kSheddingTime(20);  // After each refusal.

}  // namespace

ThreadPool::ThreadPool(int threads, int capacity) : thread_count_(threads), capacity_(capacity) {
  threads_.reserve(threads);
  for (int i = 0; i < threads; ++i) threads_.emplace_back([this] { Work(); });
}

ThreadPool::~ThreadPool() { Shutdown(Clock::now()); }

void ThreadPool::Submit(std::unique_ptr<Job> job) {
  std::unique_lock lock(mutex_);
  const bool open = phase_ == Phase::kOpen;
  if (open && -Idle() < capacity_) {
    queue_.push_back(std::move(job));
    lock.unlock();
    work_arrived_.notify_one();
    return;
  }
  lock.unlock();
  shedding_until_ = Clock::now() + kSheddingTime;
  job->Abandon(open ? absl::ResourceExhaustedError(absl::StrCat(
                          "the queue is full, with ", capacity_,
                          " jobs waiting; try again later, or raise --max-queue or --threads"))
                    : ShuttingDown());
}

// Only a running job forks, and `Shutdown` empties the queue after the last has stopped.
void ThreadPool::Fork(std::unique_ptr<Job> job) {
  {
    const std::lock_guard lock(mutex_);
    queue_.push_back(std::move(job));
  }
  work_arrived_.notify_one();
}

int ThreadPool::idle() const {
  const std::lock_guard lock(mutex_);
  return std::max(0, Idle());
}

// The time is cleared once it has passed, so that usually the clock need not be read.
bool ThreadPool::shedding() const {
  Clock::time_point until = shedding_until_;
  if (until == Clock::time_point()) return false;
  return Clock::now() < until || !shedding_until_.compare_exchange_strong(until, {});
}

int ThreadPool::waiting() const {
  const std::lock_guard lock(mutex_);
  return std::max(0, -Idle());
}

// Negative when there are more jobs than threads.
int ThreadPool::Idle() const { return thread_count_ - running_ - static_cast<int>(queue_.size()); }

void ThreadPool::Shutdown(Clock::time_point deadline) {
  std::unique_lock lock(mutex_);
  if (phase_ != Phase::kOpen) return;
  phase_ = Phase::kDraining;
  drained_.wait_until(lock, deadline, [this] { return running_ == 0 && queue_.empty(); });
  phase_ = Phase::kStopped;
  lock.unlock();
  work_arrived_.notify_all();
  for (std::thread& thread : threads_) thread.join();

  lock.lock();
  const std::deque<std::unique_ptr<Job>> unfinished = std::exchange(queue_, {});
  lock.unlock();
  for (const std::unique_ptr<Job>& job : unfinished) job->Abandon(ShuttingDown());
}

void ThreadPool::Work() {
  std::unique_lock lock(mutex_);
  while (true) {
    work_arrived_.wait(lock, [this] { return phase_ == Phase::kStopped || !queue_.empty(); });
    if (phase_ == Phase::kStopped) return;
    std::unique_ptr<Job> job = std::move(queue_.front());
    queue_.pop_front();
    ++running_;
    lock.unlock();
    if (job->Advance()) job.reset();
    lock.lock();
    --running_;
    if (job) queue_.push_back(std::move(job));
    if (phase_ == Phase::kDraining) drained_.notify_one();
  }
}

}  // namespace htn::server
