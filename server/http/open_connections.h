// The connections of one listener: how many it may have, which to close to make room, and when they
// have all ended. Safe to share between threads.
#pragma once

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <list>
#include <memory>
#include <mutex>

namespace htn::server {

class OpenConnections {
 public:
  enum class Phase : std::uint8_t { kWaiting, kServing, kCut };

  // One connection's place. Destroy it before closing the socket.
  class Slot;

  // With `most` open, it cuts the one that has waited longest for a request. Returns null if all
  // are serving. To cut a connection is to make every read and write of it fail.
  std::unique_ptr<Slot> Add(int socket, std::size_t most);

  void Drain();  // Cuts those that wait for a request.
  bool draining() const;
  bool idle() const;  // No request is under way.
  // Cuts those that are left at `deadline`, and waits until all have ended.
  void AwaitEnd(std::chrono::steady_clock::time_point deadline);

 private:
  struct Entry {
    void Cut();

    int socket;
    Phase phase = Phase::kWaiting;
  };

  mutable std::mutex mutex_;  // Guards the rest.
  std::condition_variable one_ended_;
  std::list<Entry> entries_;  // In the order of their last change of phase.
  bool draining_ = false;
};

class OpenConnections::Slot {
 public:
  Slot(OpenConnections& all, std::list<Entry>::iterator entry) : all_(all), entry_(entry) {}
  Slot(const Slot&) = delete;
  Slot& operator=(const Slot&) = delete;
  ~Slot();

  bool Enter(Phase phase);  // False if the connection has been cut.
  void Cut();
  bool draining() const { return all_.draining(); }

 private:
  OpenConnections& all_;
  const std::list<Entry>::iterator entry_;
};

}  // namespace htn::server
