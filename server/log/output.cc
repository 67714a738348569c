#include "server/log/output.h"

#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <string_view>
#include <thread>
#include <utility>

namespace htn::server::log {
namespace {

bool IsRegularFile(int descriptor) {
  struct stat file {};
  return fstat(descriptor, &file) == 0 && S_ISREG(file.st_mode);
}

bool WriteAll(int descriptor, std::string_view text) {
  while (!text.empty()) {
    if (const ssize_t written = write(descriptor, text.data(), text.size()); written >= 0) {
      text.remove_prefix(written);
    } else if (errno == EAGAIN) {  // Whoever shares the descriptor has made it non-blocking.
      pollfd wanted{.fd = descriptor, .events = POLLOUT};
      poll(&wanted, 1, -1);
    } else if (errno != EINTR) {
      return false;
    }
  }
  return true;
}

}  // namespace

Output& Output::StandardOutput() {
  static Output& output = *new Output(STDOUT_FILENO);
  return output;
}

Output& Output::StandardError() {
  static Output& output = *new Output(STDERR_FILENO);
  return output;
}

Output::Output(int descriptor) : descriptor_(descriptor), is_file_(IsRegularFile(descriptor)) {
  if (!is_file_) std::thread(&Output::WriteQueued, this).detach();
}

bool Output::Write(std::string text) {
  const std::lock_guard lock(mutex_);
  if (is_file_) return WriteAll(descriptor_, text);
  if (queued_bytes_ + text.size() > kMaxQueuedBytes) return false;
  queued_bytes_ += text.size();
  queue_.push_back(std::move(text));
  changed_.notify_all();
  return true;
}

void Output::Flush(std::chrono::milliseconds patience) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, patience, [this] { return queue_.empty(); });
}

void Output::WriteQueued() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [this] { return !queue_.empty(); });
    const std::string& text = queue_.front();  // Adding to a deque moves none of its items.
    lock.unlock();
    WriteAll(descriptor_, text);
    lock.lock();
    queued_bytes_ -= text.size();
    queue_.pop_front();
    changed_.notify_all();
  }
}

}  // namespace htn::server::log
