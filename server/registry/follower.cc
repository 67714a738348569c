#include "server/registry/follower.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "server/scheduling/executor.h"

namespace htn::server {
namespace {

// Between the starts of two refreshes, so that requests for unknown names cannot keep it busy.
constexpr std::chrono::milliseconds kLeastInterval{5};
constexpr std::chrono::milliseconds kRetryInterval{500};

}  // namespace

void Follower::Start(std::function<absl::Status()> refresh, std::chrono::milliseconds period) {
  thread_ = std::thread([this, period, refresh = std::move(refresh)] { Run(refresh, period); });
}

void Follower::Stop() {
  std::vector<Done> waiting;
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
    waiting.swap(waiting_);
  }
  asked_.notify_one();
  for (Done& done : waiting) done(ShuttingDown());
  if (thread_.joinable()) thread_.join();
}

void Follower::Wake() {
  const std::lock_guard lock(mutex_);
  woken_ = true;
  asked_.notify_one();
}

void Follower::Await(Done done) {
  std::unique_lock lock(mutex_);
  if (!stopping_ && waiting_.size() < kMaxWaiting) {
    waiting_.push_back(std::move(done));
    asked_.notify_one();
    return;
  }
  const absl::Status refusal =
      stopping_ ? ShuttingDown()
                : absl::ResourceExhaustedError(absl::StrCat(
                      "the limit of ", kMaxWaiting, " requests already wait for the store"));
  lock.unlock();
  done(refusal);
}

void Follower::Run(const std::function<absl::Status()>& refresh, std::chrono::milliseconds period) {
  absl::Status status;
  while (true) {
    std::vector<Done> waiting;
    {
      std::unique_lock lock(mutex_);
      asked_.wait_for(lock, status.ok() ? period : std::min(period, kRetryInterval),
                      [this] { return stopping_ || woken_ || !waiting_.empty(); });
      if (stopping_) return;
      woken_ = false;
      waiting.swap(waiting_);
    }
    const auto start = std::chrono::steady_clock::now();
    status = refresh();
    for (Done& done : waiting) std::exchange(done, nullptr)(status);
    std::this_thread::sleep_until(start + kLeastInterval);
  }
}

}  // namespace htn::server
