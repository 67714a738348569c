// A thread that does something at intervals, for as long as this object lives.
#pragma once

#include <chrono>
#include <functional>
#include <future>
#include <thread>
#include <utility>

namespace htn::wire {

class Repeater {
 public:
  // The first call of `work` comes after one `pause`.
  Repeater(std::chrono::milliseconds pause, std::function<void()> work)
      : thread_([pause, work = std::move(work), stopped = stop_.get_future()] {
          while (stopped.wait_for(pause) == std::future_status::timeout) work();
        }) {}

  // Waits for a call that is under way.
  ~Repeater() {
    stop_.set_value();
    thread_.join();
  }

 private:
  std::promise<void> stop_;
  std::thread thread_;
};

}  // namespace htn::wire
