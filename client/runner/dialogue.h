// Carries a match's ticks to a server and its replies back, and starts over when the stream is
// lost.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "client/runner/link.h"
#include "planner/match/match.h"

namespace htn::client {

class Dialogue {
 public:
  Dialogue(StreamLink& link, match::Match& match, match::Game& game)
      : link_(link), match_(match), game_(game) {}

  // Starts again with the match's domains, and makes those of `published` the server's too.
  void Open(const match::Programs& published);

  // A tick of the runner. Unless `is_lockstep`, it ends by sending what has changed.
  void Tick(Seconds elapsed, bool is_lockstep);
  // Returns whether every change has been answered by the deadline.
  bool Sync(StreamLink::Clock::time_point deadline);

  absl::Status connection() const { return phase_ == Phase::kRefused ? refusal_ : link_.status(); }
  std::int64_t search_steps() const { return search_steps_; }

 private:
  enum class Phase : std::uint8_t { kRefused, kOpening, kIdle, kAsking };

  bool is_waiting() const { return phase_ == Phase::kOpening || phase_ == Phase::kAsking; }
  void Receive(StreamLink::Clock::time_point deadline);
  absl::Status TakeReply(const wire::TickReply& reply);
  absl::Status StartOver();
  void Send(bool is_lockstep);

  StreamLink& link_;
  match::Match& match_;
  match::Game& game_;

  Phase phase_ = Phase::kRefused;
  absl::Status refusal_;
  std::vector<std::string> versions_;
  bool unsettled_ = false;
  std::optional<Time> wake_at_;
  Seconds silence_{0};
  std::int64_t search_steps_ = 0;

  StreamLink::Event event_;  // These two only save allocations.
  htn::Tick tick_;
};

}  // namespace htn::client
