#include "server/scheduling/plan_job.h"

#include <algorithm>
#include <atomic>
#include <memory>
#include <optional>
#include <utility>

#include "server/scheduling/sliced_search.h"

namespace htn::server {
namespace {

// Naming a plan of this many words takes about as long as a slice.
constexpr std::size_t kSlowWords = 1000;

// About what it costs to receive a request. More would have the transport's threads do a share of
// every long search, which they could not keep up under overload.
constexpr std::int64_t kFirstSliceSteps = 20'000;

// What recent queued searches came to be charged. A new one reserves that much as it joins the
// queue, so that a crowd is refused at the start, and not each member halfway through.
std::atomic<std::int64_t> usual_bytes = 0;
constexpr std::int64_t kReserveShare = 16;  // No reserve is over 1 / this of the account.

class PlanJob final : public Job {
 public:
  PlanJob(const Scheduler& scheduler, Order order, Problem problem, PlanDone done, LentPlan lent)
      : order_(std::move(order)),
        problem_(std::move(problem)),
        lent_(std::move(lent)),
        done_(std::move(done)),
        search_(scheduler, order_, problem_),
        most_reserved_(scheduler.memory().capacity() / kReserveShare) {}

  ~PlanJob() override {
    if (has_resumed_) usual_bytes += (std::min(ChargedBytes(), most_reserved_) - usual_bytes) / 8;
  }

  bool Advance() override {
    const absl::StatusOr<std::int64_t> steps = search_.BeginSlice();
    if (steps.ok() && *steps > 0 && RunSlice(*steps)) {
      done_(problem_, search_.planner().result(), lent_);
      return true;
    }
    const absl::Status status = steps.ok() ? Pause() : steps.status();
    if (!status.ok()) Abandon(status);
    return !status.ok();
  }

  void Abandon(const absl::Status& reason) override { done_(problem_, reason, lent_); }
  Clock::time_point deadline() const override { return order_.caller->deadline(); }

 private:
  std::int64_t ChargedBytes() { return 2 * search_.planner().bytes(); }

  absl::Status Pause() {
    if (!reserved_) reserved_ = std::clamp<std::int64_t>(usual_bytes, 0, most_reserved_);
    return search_.Pause(std::max<std::int64_t>(*reserved_ - ChargedBytes(), 0));
  }

  // Returns whether to give the result now.
  bool RunSlice(std::int64_t steps) {
    Planner& planner = search_.planner();
    if (search_.out_of_time()) {
      planner.Stop();
      return true;
    }
    has_resumed_ = !search_.in_first_slice();
    if (has_resumed_) return planner.Advance(steps);
    planner.Start(lent_.GiveTo(AgentOf(problem_)), search_.options());
    return planner.Advance(std::min(steps, kFirstSliceSteps)) &&
           planner.result().steps.size() <= kSlowWords && planner.result().more_plans == nullptr;
  }

  const Order order_;
  const Problem problem_;
  LentPlan lent_;
  PlanDone done_;
  SlicedSearch search_;
  const std::int64_t most_reserved_;
  std::optional<std::int64_t> reserved_;
  bool has_resumed_ = false;
};

}  // namespace

void SchedulePlan(const Scheduler& scheduler, Order order, Problem problem, PlanDone done,
                  LentPlan lent) {
  scheduler.Run(std::make_unique<PlanJob>(scheduler, std::move(order), std::move(problem),
                                          std::move(done), std::move(lent)));
}

}  // namespace htn::server
