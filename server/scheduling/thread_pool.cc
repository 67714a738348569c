#include "server/scheduling/thread_pool.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "absl/strings/str_cat.h"

namespace htn::server {
namespace {

constexpr std::chrono::milliseconds kSheddingTime(20);  // After each refusal.
// With fewer jobs than this waiting for each thread, none is refused for its deadline.
constexpr int kShortQueue = 2;

}  // namespace

ThreadPool::ThreadPool(int threads, int capacity) : thread_count_(threads), capacity_(capacity) {
  threads_.reserve(threads);
  for (int i = 0; i < threads; ++i) threads_.emplace_back([this] { Work(); });
}

ThreadPool::~ThreadPool() { Shutdown(Clock::now()); }

void ThreadPool::Submit(std::unique_ptr<Job> job) {
  const Clock::time_point now = Clock::now();
  const Clock::time_point deadline = job->deadline();
  std::unique_lock lock(mutex_);
  const absl::Status status = Admit(now, deadline);
  if (!status.ok()) {
    lock.unlock();
    shedding_until_ = now + kSheddingTime;
    return job->Abandon(status);
  }
  queue_.push_back({std::move(job)});
  lock.unlock();
  work_arrived_.notify_one();
}

absl::Status ThreadPool::Admit(Clock::time_point now, Clock::time_point deadline) {
  if (phase_ != Phase::kOpen) return ShuttingDown();
  const int waiting = -Idle();
  if (waiting >= capacity_) {
    return absl::ResourceExhaustedError(
        absl::StrCat("the queue is full, with ", capacity_,
                     " jobs waiting; try again later, or raise --max-queue or --threads"));
  }
  // Some jobs are let in regardless, too few to overload the pool, so that the usual length follows
  // what is asked for now.
  const bool is_due = now - last_admitted_ > 2 * usual_length_;
  const Clock::duration expected = usual_length_ * (waiting / thread_count_ + 2);
  if (waiting >= kShortQueue * thread_count_ && !is_due && now + 2 * expected > deadline) {
    return absl::ResourceExhaustedError(
        absl::StrCat("the queue is too long for this deadline, with ", waiting,
                     " jobs waiting; try again later, allow more time, or raise --threads"));
  }
  last_admitted_ = now;
  return absl::OkStatus();
}

void ThreadPool::Fork(std::unique_ptr<Job> job) {
  std::unique_lock lock(mutex_);
  if (phase_ == Phase::kStopped) {
    lock.unlock();
    return job->Abandon(ShuttingDown());
  }
  queue_.push_back({std::move(job)});
  lock.unlock();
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
  const std::deque<Entry> unfinished = std::exchange(queue_, {});
  lock.unlock();
  for (const Entry& entry : unfinished) entry.job->Abandon(ShuttingDown());
}

void ThreadPool::Work() {
  std::unique_lock lock(mutex_);
  while (true) {
    work_arrived_.wait(lock, [this] { return phase_ == Phase::kStopped || !queue_.empty(); });
    if (phase_ == Phase::kStopped) return;
    Entry entry = std::move(queue_.front());
    queue_.pop_front();
    ++running_;
    lock.unlock();
    const Clock::time_point start = Clock::now();
    if (entry.job->Advance()) entry.job.reset();
    entry.spent += Clock::now() - start;
    lock.lock();
    --running_;
    if (entry.job) {
      queue_.push_back(std::move(entry));
    } else {
      usual_length_ += (entry.spent - usual_length_) / 8;
    }
    if (phase_ == Phase::kDraining) drained_.notify_one();
  }
}

}  // namespace htn::server
