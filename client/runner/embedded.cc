// A match in the game's own process and thread, which plans a slice at a time.
#include <algorithm>
#include <optional>
#include <utility>

#include "client/runner/link.h"
#include "htn/runner.h"
#include "planner/live/match.h"

namespace htn::client {
namespace {

class EmbeddedLink : public PlannerLink {
 public:
  explicit EmbeddedLink(std::int64_t slice) : slice_(std::max<std::int64_t>(slice, 1)) {}

  void Open(std::shared_ptr<const Program> program, bool, const MatchOptions& options) override {
    if (program_ == nullptr || !HaveSameSources(DomainOf(*program), DomainOf(*program_))) {
      ++version_;
    }
    program_ = std::move(program);
    match_.emplace(options);
    coming_ = Event::Kind::kOpened;
  }

  void Send(Tick& tick) override {
    reply_ = {.error = std::string{match_->Start(tick).message()}};
    coming_ = Event::Kind::kReply;
  }

  void Poll(Clock::time_point deadline, Event& event) override {
    event.kind = Event::Kind::kNone;
    if (coming_ == Event::Kind::kOpened) {
      event.program = program_;
      event.version = std::to_string(version_);
    } else if (coming_ == Event::Kind::kReply) {
      const auto add = [this](const Update& update) { reply_.Add(update); };
      while (reply_.error.empty() && !match_->Advance(slice_, add)) {
        if (Clock::now() >= deadline) return;
      }
      reply_.unsettled = match_->unsettled();
      event.reply = std::move(reply_);
    }
    event.kind = std::exchange(coming_, Event::Kind::kNone);
  }

  absl::Status status() const override { return absl::OkStatus(); }

 private:
  const std::int64_t slice_;
  std::shared_ptr<const Program> program_;
  int version_ = 0;
  std::optional<Match> match_;
  Event::Kind coming_ = Event::Kind::kNone;
  wire::TickReply reply_;
};

}  // namespace

std::shared_ptr<PlannerLink> EmbeddedPlanner(std::int64_t steps_per_tick) {
  return std::make_shared<EmbeddedLink>(steps_per_tick);
}

}  // namespace htn::client
