#include "server/handlers/stream_handlers.h"

#include <malloc.h>

#include <utility>

#include "planner/base/text.h"
#include "server/handlers/plan_handlers.h"
#include "server/scheduling/tick_job.h"
#include "wire/endpoint.h"
#include "wire/stream_codec.h"

namespace htn::server {
namespace {

constexpr std::int64_t kManyAgents = 1000;
// A runner's searches take turns over many ticks, so their time limit is counted in steps.
constexpr double kStepsPerSecond = 5e8;

}  // namespace

using Stream = StreamHandlers::Stream;

absl::StatusOr<std::unique_ptr<Stream>> StreamHandlers::Open(const Caller& caller) {
  if (++open_ <= limits_.streams) return std::make_unique<Stream>(*this, caller);
  --open_;
  return absl::ResourceExhaustedError(Cat("the server already has its limit of ",
                                          Count(limits_.streams, "open stream"),
                                          "; close one, or raise --max-streams"));
}

std::map<std::uint64_t, StreamHandlers::Listed> StreamHandlers::List() const {
  const std::lock_guard lock(mutex_);
  return listed_;
}

std::shared_ptr<const StreamMatch> StreamHandlers::Find(std::uint64_t id) const {
  const std::lock_guard lock(mutex_);
  const auto found = listed_.find(id);
  return found == listed_.end() ? nullptr : found->second.match;
}

Stream::Stream(StreamHandlers& handlers, const Caller& caller)
    : handlers_(handlers),
      caller_(caller),
      charge_(handlers.scheduler_.memory(), MemoryUse::kStreams) {
  handlers_.metrics_.AddStreams(1, 0);
}

Stream::~Stream() {
  {
    const std::lock_guard lock(handlers_.mutex_);
    handlers_.listed_.erase(id_);
  }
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
  if (options->runner && budget_.time_limit_seconds() > 0) {
    const double steps = std::max(budget_.time_limit_seconds() * kStepsPerSecond, 1.0);
    if (steps < static_cast<double>(options->budget.steps)) {
      options->budget.steps = static_cast<std::int64_t>(steps);
    }
    budget_.clear_time_limit_seconds();
  }
  match_ = std::make_shared<StreamMatch>(*options, [this](MatchSize size) { return Admit(size); });
  const std::lock_guard lock(handlers_.mutex_);
  id_ = ++handlers_.last_id_;
  handlers_.listed_[id_] = {std::chrono::system_clock::now(), match_};
  return absl::OkStatus();
}

absl::Status Stream::Admit(MatchSize size) {
  const PlanLimits& limits = handlers_.limits_;
  if (size.agents > limits.stream_agents) {
    return absl::ResourceExhaustedError(Cat("the stream would have ", size.agents,
                                            " agents, over the limit of ", limits.stream_agents,
                                            "; raise --max-stream-agents"));
  }
  if (size.bytes > limits.stream_bytes) {
    return absl::ResourceExhaustedError(
        Cat("the stream's objects, facts, plans and reply would take ", size.bytes,
            " bytes, over the limit of ", limits.stream_bytes, "; raise --max-stream-memory"));
  }
  return charge_.Resize(size.bytes);
}

absl::StatusOr<std::shared_ptr<const Program>> Stream::FindCurrent(
    const std::string& domain, const std::string& version) const {
  const absl::StatusOr<Registry::Found> found = handlers_.registry_.Find(domain, "");
  if (!found.ok()) return found.status();
  const Version& current = *found->version;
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

void Stream::Refuse(absl::string_view why, v1::PlanStreamReply& reply, Done& done) {
  reply.set_error(why.data(), why.size());
  handlers_.metrics_.RecordRefusedTick();
  done(absl::OkStatus());
}

void Stream::Answer(const v1::PlanStreamRequest& request, v1::PlanStreamReply& reply, Done done) {
  const Clock::time_point arrival = Clock::now();
  if (match_ && request.has_options()) {
    return Refuse("options: only the first tick may have them", reply, done);
  }
  const absl::Status status = match_ ? absl::OkStatus() : Begin(request.options());
  if (!status.ok()) return done(status);
  absl::StatusOr<Tick> tick = Read(request);
  if (tick.ok() || absl::IsInvalidArgument(tick.status())) {
    return Play(std::move(tick), arrival, reply, std::move(done), /*may_start_here=*/true);
  }
  // The client may have learnt of its version from a replica that is ahead of this one.
  handlers_.registry_.CatchUp([this, &request, arrival, &reply,
                               done = std::move(done)](const absl::Status& caught_up) mutable {
    absl::StatusOr<Tick> again = Read(request);
    if (!again.ok() && !caught_up.ok()) return done(caught_up);
    Play(std::move(again), arrival, reply, std::move(done), /*may_start_here=*/false);
  });
}

void Stream::Play(absl::StatusOr<Tick> tick, Clock::time_point arrival, v1::PlanStreamReply& reply,
                  Done done, bool may_start_here) {
  if (absl::IsInvalidArgument(tick.status())) return Refuse(tick.status().message(), reply, done);
  if (!tick.ok()) return done(tick.status());
  Order order{.options = {.objective = objective_, .running = true}, .caller = &caller_};
  const absl::Status status = ReadBudget(budget_, handlers_.limits_.budget, arrival, order);
  if (!status.ok()) return done(status);

  auto write = [this, arrival, &reply,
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
  };
  ScheduleTick(handlers_.scheduler_, std::move(order), *match_, *std::move(tick),
               wire::kMaxMessageBytes, std::move(write), may_start_here);
}

// A tick that adds a crowd passes through half as much memory again as the crowd keeps, and the
// allocator would hold on to that for ticks that will never need it.
void Stream::Tidy() {
  if (match_) match_->CheckSize(0).IgnoreError();  // It only gives back the reply's share.
  if (std::exchange(grew_, false)) malloc_trim(0);
}

}  // namespace htn::server
