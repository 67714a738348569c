// A server for one runner in this process, with no gRPC and no thread. It answers each tick as it
// is sent, and the test decides when that reply arrives, or that it never does.
//
//   const auto link = std::make_shared<LocalLink>();
//   Runner runner(link, files);
//   link->delay = 2;  // A `Tick` polls once, so replies now take three ticks.
//   link->Lose();
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "client/runner/link.h"
#include "planner/live/stream_match.h"

namespace htn::client {

class LocalLink : public StreamLink {
 public:
  // Drops the match and any reply in flight, as a killed server does. The next event is `kOpened`,
  // after `polls_down` more polls than the delay.
  void Lose(int polls_down = 0) {
    match_.reset();
    has_reply_ = false;
    polls_ = -polls_down;
  }
  // Makes this the current version of its domain, as another client would. That ends the stream.
  void Push(const std::shared_ptr<const Program>& program) {
    for (std::shared_ptr<const Program>& current : programs_) {
      if (DomainOf(*current).name == DomainOf(*program).name) current = program;
    }
    Lose();
  }

  void Open(std::vector<Wanted> domains, const MatchOptions& options) override {
    std::vector<std::shared_ptr<const Program>> programs;
    programs.reserve(domains.size());
    for (const Wanted& wanted : domains) {
      programs.push_back(wanted.publish ? wanted.program : Current(wanted.program));
    }
    programs_ = std::move(programs);
    options_ = options;
    Lose();
  }

  void Send(Tick& tick) override {
    ++ticks_sent;
    if (keeps_ticks) sent.push_back(tick);
    if (!match_) return;
    reply_ = {};
    has_reply_ = true;
    polls_ = 0;
    if (const absl::Status status = match_->Start(tick); !status.ok()) {
      reply_.error = std::string(status.message());
      return;
    }
    while (!match_->Advance(kSliceSteps, [this](const Update& update) { reply_.Add(update); })) {
    }
    reply_.unsettled = match_->unsettled();
    reply_.wake_at = match_->wake_at();
    reply_.looked_at = match_->effort().looked_at;
    reply_.results.search_steps = match_->effort().search_steps;
  }

  // Never waits. `Sync` polls until its deadline, so only `holds` keeps a reply from it.
  void Poll(Clock::time_point, Event& event) override {
    event.kind = Event::Kind::kNone;
    if (holds || (match_ && !has_reply_) || polls_++ < delay) return;
    if (std::exchange(has_reply_, false)) {
      event.kind = Event::Kind::kReply;
      std::swap(event.reply, reply_);
      return;
    }
    match_.emplace(options_);
    ++streams_opened;
    event.kind = Event::Kind::kOpened;
    event.programs = programs_;
    event.versions.assign(programs_.size(), std::to_string(streams_opened));
  }

  absl::Status status() const override {
    return polls_ < 0 ? absl::UnavailableError("the server is down") : absl::OkStatus();
  }

  int delay = 0;       // The polls that find nothing before each event.
  bool holds = false;  // While this is set, no event arrives, and polls do not count.
  bool keeps_ticks = false;

  int streams_opened = 0;
  std::size_t ticks_sent = 0;
  std::vector<Tick> sent;  // With `keeps_ticks`.

 private:
  static constexpr std::int64_t kSliceSteps = 100'000;

  std::shared_ptr<const Program> Current(const std::shared_ptr<const Program>& own) const {
    for (const std::shared_ptr<const Program>& current : programs_) {
      if (DomainOf(*current).name != DomainOf(*own).name) continue;
      return HaveSameSources(DomainOf(*current), DomainOf(*own)) ? own : current;
    }
    return own;
  }

  std::vector<std::shared_ptr<const Program>> programs_;
  MatchOptions options_;
  std::optional<StreamMatch> match_;  // None while there is no stream.
  wire::TickReply reply_;
  bool has_reply_ = false;
  int polls_ = 0;  // Since the last tick or loss.
};

}  // namespace htn::client
