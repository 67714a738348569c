// Where a runner's plans come from: a match in this process or on a server. Only `Poll` may wait.
#pragma once

#include <algorithm>
#include <chrono>
#include <memory>
#include <string>

#include "absl/status/status.h"
#include "htn/runner.h"
#include "htn/stream.h"

namespace htn::client {

class PlannerLink {
 public:
  using Clock = std::chrono::steady_clock;

  struct Event {
    enum class Kind : std::uint8_t {
      kNone,
      kOpened,  // There is a new, empty match. Any tick in flight is lost.
      kReply,
    };

    Kind kind = Kind::kNone;
    std::shared_ptr<const Program> program;  // These two tell which domain a new match uses.
    std::string version;
    wire::TickReply reply;
  };

  virtual ~PlannerLink() = default;

  // Drops the match and its events, and opens another. With `publish` it uses this program, and
  // otherwise whichever version of that domain is current.
  virtual void Open(std::shared_ptr<const Program> program, bool publish,
                    const MatchOptions& options) = 0;
  // After an event, and only once. It may leave anything in `tick`.
  virtual void Send(Tick& tick) = 0;
  // Replaces `event` by the next one, reusing its memory. A deadline in the past does not wait.
  virtual void Poll(Clock::time_point deadline, Event& event) = 0;
  // Why there is no match at present.
  virtual absl::Status status() const = 0;
};

inline bool HaveSameSources(const Domain& a, const Domain& b) {
  return std::ranges::equal(a.files, b.files, [](const SourceFile& x, const SourceFile& y) {
    return x.path == y.path && x.text == y.text;
  });
}

}  // namespace htn::client
