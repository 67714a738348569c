#include "server/http/open_connections.h"

#include <sys/socket.h>

#include <algorithm>

namespace htn::server {

void OpenConnections::Entry::Cut() {
  phase = Phase::kCut;
  shutdown(socket, SHUT_RDWR);
}

std::unique_ptr<OpenConnections::Slot> OpenConnections::Add(int socket, std::size_t most) {
  const std::lock_guard lock(mutex_);
  if (entries_.size() >= most) {
    const auto waiting = std::ranges::find(entries_, Phase::kWaiting, &Entry::phase);
    if (waiting == entries_.end()) return nullptr;
    waiting->Cut();
  }
  return std::make_unique<Slot>(*this, entries_.insert(entries_.end(), Entry{socket}));
}

void OpenConnections::Drain() {
  const std::lock_guard lock(mutex_);
  draining_ = true;
  for (Entry& entry : entries_) {
    if (entry.phase == Phase::kWaiting) entry.Cut();
  }
}

bool OpenConnections::draining() const {
  const std::lock_guard lock(mutex_);
  return draining_;
}

bool OpenConnections::idle() const {
  const std::lock_guard lock(mutex_);
  return std::ranges::find(entries_, Phase::kServing, &Entry::phase) == entries_.end();
}

void OpenConnections::AwaitEnd(std::chrono::steady_clock::time_point deadline) {
  std::unique_lock lock(mutex_);
  const auto ended = [this] { return entries_.empty(); };
  one_ended_.wait_until(lock, deadline, ended);
  for (Entry& entry : entries_) entry.Cut();
  one_ended_.wait(lock, ended);
}

OpenConnections::Slot::~Slot() {
  const std::lock_guard lock(all_.mutex_);
  all_.entries_.erase(entry_);
  all_.one_ended_.notify_all();
}

bool OpenConnections::Slot::Enter(Phase phase) {
  const std::lock_guard lock(all_.mutex_);
  if (entry_->phase == Phase::kCut) return false;
  entry_->phase = phase;
  all_.entries_.splice(all_.entries_.end(), all_.entries_, entry_);
  return true;
}

void OpenConnections::Slot::Cut() {
  const std::lock_guard lock(all_.mutex_);
  entry_->Cut();
}

}  // namespace htn::server
