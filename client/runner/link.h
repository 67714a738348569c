// Where a runner's plans come from: its own match, or a stream to a server.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "htn/runner.h"
#include "htn/stream.h"

namespace htn::client {

class StreamLink;

class PlannerLink {
 public:
  explicit PlannerLink(std::int64_t steps_per_tick = 0, HelperThreads helpers = {})
      : steps_per_tick_(steps_per_tick), helpers_(std::move(helpers)) {}
  virtual ~PlannerLink() = default;

  virtual StreamLink* stream() { return nullptr; }
  // For planning in this process, where there is no stream.
  std::int64_t steps_per_tick() const { return steps_per_tick_; }
  const HelperThreads& helpers() const { return helpers_; }

 private:
  const std::int64_t steps_per_tick_;
  const HelperThreads helpers_;
};

// Only `Poll` may wait.
class StreamLink : public PlannerLink {
 public:
  using Clock = std::chrono::steady_clock;

  // A domain that a stream is to use. With `publish` it is this program, and otherwise whichever
  // version of that domain is current.
  struct Wanted {
    std::shared_ptr<const Program> program;
    bool publish = false;
  };

  struct Event {
    enum class Kind : std::uint8_t {
      kNone,
      kOpened,  // There is a new, empty stream. Any tick in flight is lost.
      kReply,
    };

    Kind kind = Kind::kNone;
    // These two tell what a new stream uses for each domain that was wanted.
    std::vector<std::shared_ptr<const Program>> programs;
    std::vector<std::string> versions;
    wire::TickReply reply;
  };

  StreamLink* stream() final { return this; }

  // Drops the stream and its events, and opens another.
  virtual void Open(std::vector<Wanted> domains, const MatchOptions& options) = 0;
  // After an event, and only once. It may leave anything in `tick`.
  virtual void Send(Tick& tick) = 0;
  // Replaces `event` by the next one, reusing its memory. A deadline in the past does not wait.
  virtual void Poll(Clock::time_point deadline, Event& event) = 0;
  // Why there is no stream at present.
  virtual absl::Status status() const = 0;
};

inline bool HaveSameSources(const Domain& a, const Domain& b) {
  return std::ranges::equal(a.files, b.files, [](const SourceFile& x, const SourceFile& y) {
    return x.path == y.path && x.text == y.text;
  });
}

}  // namespace htn::client
