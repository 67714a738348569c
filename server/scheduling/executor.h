// Work that runs a slice at a time, and what runs it.
#pragma once

#include <chrono>
#include <memory>

#include "absl/status/status.h"

namespace htn::server {

using Clock = std::chrono::steady_clock;

inline absl::Status ShuttingDown() { return absl::UnavailableError("the server is shutting down"); }

// A job ends once: `Advance` returns true, or `Abandon` is called. It moves between threads, but
// only one runs it at a time.
class Job {
 public:
  virtual ~Job() = default;

  // Runs one short slice. Returns true if that was the last.
  virtual bool Advance() = 0;
  // The job will get no further slice.
  virtual void Abandon(const absl::Status& reason) = 0;
  // After this nobody wants its result.
  virtual Clock::time_point deadline() const { return Clock::time_point::max(); }
};

// Safe to share between threads. No call blocks.
class Executor {
 public:
  virtual ~Executor() = default;

  // Takes a new request's job, or abandons it if there is no room, or no time before its deadline.
  virtual void Submit(std::unique_ptr<Job> job) = 0;
  // Takes more of what was admitted already: a part of a running job, or an open stream's tick.
  // There is always room for that, until a shutdown ends.
  virtual void Fork(std::unique_ptr<Job> job) = 0;
  // The threads that have nothing to do.
  virtual int idle() const = 0;
  // Whether it has just turned a job away. Takes no lock.
  virtual bool shedding() const { return false; }
};

}  // namespace htn::server
