#include "server/scheduling/plan_job.h"

#include <memory>
#include <utility>

namespace htn::server {
namespace {

class PlanJob final : public Job {
 public:
  PlanJob(const Scheduler& scheduler, Order order, Problem problem, PlanDone done, LentPlan lent)
      : slice_steps_(scheduler.slice_steps),
        order_(std::move(order)),
        problem_(std::move(problem)),
        lent_(std::move(lent)),
        done_(std::move(done)),
        planner_(scheduler.planners) {}

  bool Advance() override {
    const bool first = !std::exchange(started_, true);
    const absl::Status status =
        first ? planner_->Load(order_.program, problem_.world) : order_.caller->Interruption();
    if (!status.ok()) {
      Abandon(status);
      return true;
    }
    if (first) planner_->Start(lent_.GiveTo(AgentOf(problem_)), order_.OptionsFor(problem_));
    if (!first && order_.OutOfTime()) {
      planner_->Stop();
    } else if (!planner_->Advance(slice_steps_)) {
      return false;
    }
    done_(problem_, planner_->result());
    return true;
  }

  void Abandon(const absl::Status& reason) override { done_(problem_, reason); }

 private:
  const std::int64_t slice_steps_;
  const Order order_;
  const Problem problem_;
  const LentPlan lent_;
  PlanDone done_;
  PlannerPool::Lease planner_;
  bool started_ = false;
};

}  // namespace

void SchedulePlan(const Scheduler& scheduler, Order order, Problem problem, PlanDone done,
                  LentPlan lent) {
  scheduler.Run(std::make_unique<PlanJob>(scheduler, std::move(order), std::move(problem),
                                          std::move(done), std::move(lent)));
}

}  // namespace htn::server
