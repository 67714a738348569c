// A thread that refreshes something now and then, and sooner when asked. All who ask while it is
// busy share the next refresh, so no number of callers makes it do more than one at a time. Safe to
// share between threads.
#pragma once

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "absl/functional/any_invocable.h"
#include "absl/status/status.h"

namespace htn::server {

class Follower {
 public:
  using Done = absl::AnyInvocable<void(const absl::Status&)>;

  static constexpr std::size_t kMaxWaiting = 1024;

  ~Follower() { Stop(); }

  void Start(std::function<absl::Status()> refresh, std::chrono::milliseconds period);
  // When it returns, every `done` has been called. It must not be called from one.
  void Stop();

  void Wake();
  // Calls `done` with the status of a refresh that starts after this call. Calls it at once if too
  // many wait, or after `Stop`.
  void Await(Done done);

 private:
  void Run(const std::function<absl::Status()>& refresh, std::chrono::milliseconds period);

  std::mutex mutex_;
  std::condition_variable asked_;
  std::vector<Done> waiting_;  // Guarded by `mutex_`.
  bool woken_ = false;         // Guarded by `mutex_`.
  bool stopping_ = false;      // Guarded by `mutex_`.
  std::thread thread_;
};

}  // namespace htn::server
