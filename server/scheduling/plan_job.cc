#include "server/scheduling/plan_job.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "server/scheduling/sliced_search.h"

namespace htn::server {
namespace {

// Naming a plan of this many words takes about as long as a slice.
constexpr std::size_t kSlowWords = 1000;

// About what it costs to receive a request. More would have the transport's threads do a share of
// every long search, which they could not keep up under overload.
constexpr std::int64_t kFirstSliceSteps = 20'000;

class PlanJob final : public Job {
 public:
  PlanJob(const Scheduler& scheduler, Order order, Problem problem, PlanDone done, LentPlan lent)
      : order_(std::move(order)),
        problem_(std::move(problem)),
        lent_(std::move(lent)),
        done_(std::move(done)),
        search_(scheduler, order_, problem_) {}

  bool Advance() override {
    const absl::StatusOr<std::int64_t> steps = search_.BeginSlice();
    if (steps.ok() && *steps > 0 && RunSlice(*steps)) {
      done_(problem_, search_.planner().result());
      return true;
    }
    const absl::Status status = steps.ok() ? search_.Pause() : steps.status();
    if (!status.ok()) Abandon(status);
    return !status.ok();
  }

  void Abandon(const absl::Status& reason) override { done_(problem_, reason); }
  Clock::time_point deadline() const override { return order_.caller->deadline(); }

 private:
  // Returns whether to give the result now.
  bool RunSlice(std::int64_t steps) {
    Planner& planner = search_.planner();
    if (search_.out_of_time()) {
      planner.Stop();
      return true;
    }
    if (!search_.in_first_slice()) return planner.Advance(steps);
    planner.Start(lent_.GiveTo(AgentOf(problem_)), search_.options());
    return planner.Advance(std::min(steps, kFirstSliceSteps)) &&
           planner.result().steps.size() <= kSlowWords;
  }

  const Order order_;
  const Problem problem_;
  const LentPlan lent_;
  PlanDone done_;
  SlicedSearch search_;
};

}  // namespace

void SchedulePlan(const Scheduler& scheduler, Order order, Problem problem, PlanDone done,
                  LentPlan lent) {
  scheduler.Run(std::make_unique<PlanJob>(scheduler, std::move(order), std::move(problem),
                                          std::move(done), std::move(lent)));
}

}  // namespace htn::server
