// Standard output or error, without ever waiting for its reader. Safe to share between threads.
//
// Text for a file is written at once. Text for a pipe, a socket or a terminal is queued for a
// thread of its own, and is dropped while the queue is full.
#pragma once

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <deque>
#include <mutex>
#include <string>

namespace htn::server::log {

class Output {
 public:
  static constexpr std::size_t kMaxQueuedBytes = 1 << 20;

  // Neither is ever destroyed, since its thread may be stuck in a write when the process ends.
  static Output& StandardOutput();
  static Output& StandardError();

  bool Write(std::string text);  // False if the text was dropped.

  // Waits until all that is queued has been written, but not for longer than `patience`.
  void Flush(std::chrono::milliseconds patience);

 private:
  explicit Output(int descriptor);

  void WriteQueued();

  const int descriptor_;
  const bool is_file_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::string> queue_;  // Guarded by `mutex_`. The first is being written.
  std::size_t queued_bytes_ = 0;   // Guarded by `mutex_`.
};

}  // namespace htn::server::log
