#include "server/handlers/stream_handlers.h"

#include <malloc.h>

#include <utility>

#include "planner/language/text.h"
#include "server/handlers/plan_handlers.h"
#include "server/scheduling/tick_job.h"
#include "wire/endpoint.h"
#include "wire/stream_codec.h"

namespace htn::server {
namespace {

constexpr std::int64_t kManyAgents = 1000;

}  // namespace

using Stream = StreamHandlers::Stream;

absl::StatusOr<std::unique_ptr<Stream>> StreamHandlers::Open(const Caller& caller) {
  if (++open_ <= limits_.streams) return std::make_unique<Stream>(*this, caller);
  --open_;
  return absl::ResourceExhaustedError(Cat("the server already has its limit of ",
                                          Count(limits_.streams, "open stream"),
                                          "; close one, or raise --max-streams"));
}

Stream::Stream(StreamHandlers& handlers, const Caller& caller)
    : handlers_(handlers), caller_(caller) {
  handlers_.metrics_.AddStreams(1, 0);
}

Stream::~Stream() {
  match_.reset();
  --handlers_.open_;
  handlers_.metrics_.AddStreams(-1, -counted_agents_);
}

absl::Status Stream::Begin(const v1::StreamOptions& asked) {
  absl::StatusOr<MatchOptions> options = wire::DecodeStreamOptions(asked);
  if (!options.ok()) return options.status();
  Order order;
  absl::Status status = ReadBudget(asked.budget(), handlers_.limits_.budget, Clock::now(), order);
  if (!status.ok()) return status;
  budget_ = asked.budget();
  objective_ = options->objective;
  options->budget = order.options.budget;
  options->max_agents = handlers_.limits_.stream_agents;
  match_.emplace(*options);
  return absl::OkStatus();
}

absl::StatusOr<std::shared_ptr<const Program>> Stream::FindCurrent(
    const std::string& domain, const std::string& version) const {
  const absl::StatusOr<Registry::Snapshot> history = handlers_.registry_.Find(domain);
  if (!history.ok()) return history.status();
  const Version& current = *(*history)->current();
  if (version == current.id) return current.program;
  if (version.empty()) {
    return absl::InvalidArgumentError(
        "version: a tick must name the version whose layout it follows; GetDomain gives both");
  }
  return absl::FailedPreconditionError(
      Cat("the current version of ", Cite(domain), " is now ", current.id,
          "; open a new stream in its layout, and restore the plans from their tokens"));
}

// INVALID_ARGUMENT refuses only this tick.
absl::StatusOr<Tick> Stream::Read(const v1::PlanStreamRequest& request) {
  absl::StatusOr<Tick> tick = wire::DecodeTick(request);
  if (!tick.ok()) return tick;
  for (const auto& [domain, version] : versions_) {
    if (const auto program = FindCurrent(domain, version); !program.ok()) return program.status();
  }
  for (Changes& changes : tick->changes) {
    auto program = FindCurrent(changes.domain, changes.version);
    if (!program.ok()) return program.status();
    changes.program = *std::move(program);
    versions_.try_emplace(changes.domain, changes.version);
  }
  return tick;
}

void Stream::Answer(const v1::PlanStreamRequest& request, v1::PlanStreamReply& reply, Done done) {
  const Clock::time_point arrival = Clock::now();
  const auto refuse = [&](absl::string_view why) {
    reply.set_error(why.data(), why.size());
    handlers_.metrics_.RecordRefusedTick();
    done(absl::OkStatus());
  };
  if (match_ && request.has_options()) return refuse("options: only the first tick may have them");
  Order order{.caller = &caller_};
  absl::Status status = match_ ? absl::OkStatus() : Begin(request.options());
  if (status.ok()) status = ReadBudget(budget_, handlers_.limits_.budget, arrival, order);
  if (!status.ok()) return done(status);
  absl::StatusOr<Tick> tick = Read(request);
  if (absl::IsInvalidArgument(tick.status())) return refuse(tick.status().message());
  if (!tick.ok()) return done(tick.status());

  ScheduleTick(handlers_.scheduler_, std::move(order), *match_, *std::move(tick),
               wire::kMaxMessageBytes,
               [this, arrival, &reply,
                done = std::move(done)](const absl::StatusOr<wire::TickReply>& answer) mutable {
                 if (!answer.ok()) return done(answer.status());
                 Metrics& metrics = handlers_.metrics_;
                 const auto agents = static_cast<std::int64_t>(match_->agent_count());
                 grew_ = agents - counted_agents_ >= kManyAgents;
                 metrics.AddStreams(0, agents - std::exchange(counted_agents_, agents));
                 wire::EncodeTickReply(*answer, objective_, reply);
                 if (answer->error.empty()) {
                   metrics.RecordTick(match_->effort(), Clock::now() - arrival);
                 } else {
                   metrics.RecordRefusedTick();
                 }
                 done(absl::OkStatus());
               });
}

// A tick that adds a crowd passes through half as much memory again as the crowd keeps, and the
// allocator would hold on to that for ticks that will never need it.
void Stream::Tidy() {
  if (std::exchange(grew_, false)) malloc_trim(0);
}

}  // namespace htn::server
