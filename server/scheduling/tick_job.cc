#include "server/scheduling/tick_job.h"

#include <algorithm>
#include <functional>
#include <memory>
#include <utility>

#include "absl/strings/str_cat.h"
#include "server/scheduling/domain_memory.h"

namespace htn::server {
namespace {

// A share of a slice, which an idle thread takes.
class HelperJob final : public Job {
 public:
  explicit HelperJob(std::function<void()> help) : help_(std::move(help)) {}

  bool Advance() override {
    help_();
    return true;
  }
  void Abandon(const absl::Status& /*reason*/) override {}

 private:
  const std::function<void()> help_;
};

HelperThreads IdleThreadsOf(Executor& executor) {
  return {executor.idle(), [&executor](std::function<void()> help) {
            executor.Fork(std::make_unique<HelperJob>(std::move(help)));
          }};
}

class TickJob final : public Job {
 public:
  TickJob(const Scheduler& scheduler, Order order, StreamMatch& match, Tick tick,
          std::size_t max_bytes, TickDone done)
      : executor_(scheduler.executor),
        first_slice_steps_(scheduler.FirstSliceSteps()),
        slice_steps_(scheduler.slice_steps),
        order_(std::move(order)),
        match_(match),
        tick_(std::move(tick)),
        max_bytes_(max_bytes),
        done_(std::move(done)) {}

  bool Advance() override {
    const bool first = !std::exchange(started_, true);
    absl::Status status = first ? Start(std::exchange(tick_, {})) : order_.caller->Interruption();
    if (first && absl::IsInvalidArgument(status)) {
      done_(wire::TickReply{.error = absl::StrCat(status.message())});
      return true;
    }
    const auto report = [this](const Update& update) { reply_.Add(update); };
    bool ended = true;
    if (status.ok() && !first && order_.OutOfTime()) {
      match_.Stop(report);
    } else if (status.ok()) {
      ended = first ? match_.Advance(first_slice_steps_, report)
                    : match_.Advance(slice_steps_, report, IdleThreadsOf(executor_));
    }
    if (status.ok()) status = CheckReplySize(reply_.results.least_bytes(), max_bytes_);
    if (status.ok()) status = match_.CheckSize(ReplyBytes());
    if (!status.ok()) {
      Abandon(status);
      return true;
    }
    if (!ended) return false;
    reply_.unsettled = match_.unsettled();
    reply_.wake_at = match_.wake_at();
    reply_.looked_at = match_.effort().looked_at;
    reply_.results.search_steps = match_.effort().search_steps;
    done_(std::move(reply_));
    return true;
  }

  void Abandon(const absl::Status& reason) override { done_(reason); }

 private:
  absl::Status Start(const Tick& tick) {
    for (const Changes& changes : tick.changes) {
      absl::Status status = PrepareCode(changes.program, order_.options);
      if (!status.ok()) return status;
    }
    return match_.Start(tick);
  }

  std::int64_t ReplyBytes() const {
    const std::size_t words = reply_.agents.size() + reply_.plans.size();
    return static_cast<std::int64_t>(reply_.results.bytes() + words * sizeof(Word));
  }

  Executor& executor_;
  const std::int64_t first_slice_steps_;
  const std::int64_t slice_steps_;
  const Order order_;
  StreamMatch& match_;
  Tick tick_;
  const std::size_t max_bytes_;
  TickDone done_;
  wire::TickReply reply_;
  bool started_ = false;
};

// Renumbering a match, reading tokens, making a crowd or compiling is one step, which may outlast a
// slice.
bool StartsSlowly(const Changes& changes, const Options& options) {
  constexpr std::size_t kCrowdWords = 2000;  // Two for each agent.
  return changes.objects || !changes.restored.empty() || changes.added.size() > kCrowdWords ||
         IsSlowToPrepare(changes.program, options);
}

}  // namespace

void ScheduleTick(const Scheduler& scheduler, Order order, StreamMatch& match, Tick tick,
                  std::size_t max_bytes, TickDone done, bool may_start_here) {
  const bool slow = !may_start_here || tick.reset ||
                    std::ranges::any_of(tick.changes, [&](const Changes& changes) {
                      return StartsSlowly(changes, order.options);
                    });
  auto job = std::make_unique<TickJob>(scheduler, std::move(order), match, std::move(tick),
                                       max_bytes, std::move(done));
  // A full queue ends no match: streams have a limit of their own, and one tick each at a time.
  if (slow || !job->Advance()) scheduler.executor.Fork(std::move(job));
}

}  // namespace htn::server
