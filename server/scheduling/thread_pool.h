// A fixed number of threads that give every job a slice in turn, so that a long job delays a short
// one by no more than a slice for each of the short one's own.
//
// Taking turns has a price under overload: with enough jobs, each gets part of its time and none
// ends before its deadline. So a job is refused at once if, with the queue as it is, one of the
// usual length would need more than half of the time that it has.
#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "server/scheduling/executor.h"

namespace htn::server {

class ThreadPool final : public Executor {
 public:
  // With `capacity` jobs waiting for a thread, another is abandoned as RESOURCE_EXHAUSTED.
  ThreadPool(int threads, int capacity);
  ~ThreadPool() override;

  void Submit(std::unique_ptr<Job> job) override;
  void Fork(std::unique_ptr<Job> job) override;
  int idle() const override;
  bool shedding() const override;

  int waiting() const;  // The jobs that wait for a thread.

  // Abandons new jobs as UNAVAILABLE from now on, and those still unfinished at `deadline`. When it
  // returns, every job has ended.
  void Shutdown(Clock::time_point deadline);

 private:
  enum class Phase { kOpen, kDraining, kStopped };

  struct Entry {
    std::unique_ptr<Job> job;
    Clock::duration spent{};
  };

  void Work();
  // These two need `mutex_` held.
  absl::Status Admit(Clock::time_point now, Clock::time_point deadline);
  int Idle() const;

  const int thread_count_;
  const int capacity_;
  mutable std::mutex mutex_;
  std::condition_variable work_arrived_;
  std::condition_variable drained_;
  std::deque<Entry> queue_;          // Guarded by `mutex_`.
  int running_ = 0;                  // Guarded by `mutex_`.
  Phase phase_ = Phase::kOpen;       // Guarded by `mutex_`.
  Clock::duration usual_length_{};   // Of recent jobs. Guarded by `mutex_`.
  Clock::time_point last_admitted_;  // Guarded by `mutex_`.
  mutable std::atomic<Clock::time_point> shedding_until_{};
  std::vector<std::thread> threads_;
};

}  // namespace htn::server
