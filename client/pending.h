// The result of a non-blocking call, now or later.
#pragma once

#include <chrono>
#include <future>
#include <memory>
#include <utility>

#include "absl/status/statusor.h"

namespace htn::client {

// A call in flight. Destroying it cancels the call, and waits the moment that gRPC takes to let go.
class Call {
 public:
  virtual ~Call() = default;
  virtual void Cancel() = 0;
};

// Poll `ready` once a frame, and then `Take`. Dropping a `Pending` cancels its call. It may outlive
// its client and move between threads, but only one may use it at a time.
template <typename T>
class [[nodiscard]] Pending {
 public:
  Pending() = default;  // No call.
  Pending(std::unique_ptr<Call> call, std::future<absl::StatusOr<T>> result)
      : call_(std::move(call)), result_(std::move(result)) {}

  // A call was started, and its result has not been taken.
  bool active() const { return result_.valid(); }

  // `Take` would return the call's result at once. Never blocks.
  bool ready() const {
    return active() && result_.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  }

  // Waits for the result, and hands it over once.
  absl::StatusOr<T> Take() {
    if (!active()) return absl::FailedPreconditionError("no call is pending");
    return result_.get();
  }

  // The result becomes CANCELLED, unless it has already arrived.
  void Cancel() {
    if (call_ != nullptr) call_->Cancel();
  }

 private:
  std::unique_ptr<Call> call_;
  std::future<absl::StatusOr<T>> result_;
};

}  // namespace htn::client
