#include "server/scheduling/cooperative_job.h"

#include <deque>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "planner/live/cooperation.h"
#include "server/scheduling/lent_plan.h"

namespace htn::server {
namespace {

class CooperativeJob final : public Job {
 public:
  CooperativeJob(const Scheduler& scheduler, Order order, wire::PackedBatch batch,
                 std::size_t max_bytes, BatchDone done)
      : slice_steps_(scheduler.slice_steps),
        order_(std::move(order)),
        batch_(std::move(batch)),
        options_(order_.OptionsFor(batch_.shared)),
        max_bytes_(max_bytes),
        done_(std::move(done)),
        planner_(scheduler.planners),
        tokens_(DomainOf(*order_.program), order_.version, batch_.shared.world.objects),
        places_(batch_.agent_count) {}

  bool Advance() override {
    const bool first = !std::exchange(loaded_, true);
    absl::Status status =
        first ? planner_->Load(order_.program, batch_.shared.world) : order_.caller->Interruption();
    if (status.ok()) status = CheckReplySize(results_.least_bytes(), max_bytes_);
    if (!status.ok()) {
      Abandon(status);
      return true;
    }
    if (first) batch_.Unpack(0, batch_.agent_count, words_);
    if (!in_round_ && !Enrol()) return false;

    const auto report = [this](std::size_t position, const Result& result) {
      Add(enrolled_[position], result);
    };
    if (!first && order_.OutOfTime()) {
      round_.Stop(report);
    } else if (!round_.Advance(slice_steps_, report)) {
      return false;
    }
    done_(InOrder());
    return true;
  }

  // The planner goes back to its pool, where it must have its real world.
  void Abandon(const absl::Status& reason) override {
    if (in_round_) round_.Stop([](std::size_t, const Result&) {});
    done_(reason);
  }

 private:
  // Reads a slice's worth of the agents' tokens. After the last, it starts the round.
  bool Enrol() {
    for (std::int64_t steps = slice_steps_; next_ < batch_.agent_count; ++next_) {
      if (steps <= 0) return false;
      Agent agent = AgentOf(batch_.shared, words_, next_);
      if (batch_.running) {
        const wire::Running& running = (*batch_.running)[next_];
        steps -= kTokenByteSteps * std::ssize(running.token);
        absl::StatusOr<LentPlan> lent = LentPlan::Read(tokens_, running);
        if (!lent.ok()) {
          const std::string message(lent.status().message());
          Add(next_, {.outcome = Outcome::kError, .message = message});
          continue;
        }
        agent = plans_.emplace_back(*std::move(lent)).GiveTo(agent);
      }
      agents_.push_back(agent);
      enrolled_.push_back(next_);
    }
    round_.Start(*planner_, agents_, options_);
    return in_round_ = true;
  }

  void Add(std::size_t agent, const Result& result) {
    places_[agent] = results_.size();
    if (batch_.running) return results_.AddRunning(result, TokenOf(tokens_, result));
    results_.Add(result);
  }

  wire::BatchResults InOrder() const {
    wire::BatchResults ordered{.search_steps = results_.search_steps};
    for (const std::size_t place : places_) ordered.Add(results_, place);
    return ordered;
  }

  const std::int64_t slice_steps_;
  const Order order_;
  const wire::PackedBatch batch_;
  const Options options_;
  const std::size_t max_bytes_;
  BatchDone done_;
  PlannerPool::Lease planner_;
  PlanTokens tokens_;
  bool loaded_ = false;
  bool in_round_ = false;

  wire::Agents words_;
  std::size_t next_ = 0;  // To be enrolled.
  std::deque<LentPlan> plans_;
  std::vector<Agent> agents_;          // Those who take part in the round,
  std::vector<std::size_t> enrolled_;  // and their positions in the batch.
  Cooperation round_;
  wire::BatchResults results_;       // As they came.
  std::vector<std::size_t> places_;  // Of each agent in `results_`.
};

}  // namespace

void ScheduleCooperativeBatch(const Scheduler& scheduler, Order order, wire::PackedBatch batch,
                              std::size_t max_bytes, BatchDone done) {
  scheduler.Run(std::make_unique<CooperativeJob>(scheduler, std::move(order), std::move(batch),
                                                 max_bytes, std::move(done)));
}

}  // namespace htn::server
