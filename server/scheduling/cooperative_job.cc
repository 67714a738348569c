#include "server/scheduling/cooperative_job.h"

#include <algorithm>
#include <deque>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "planner/live/cooperation.h"
#include "server/scheduling/lent_plan.h"
#include "server/scheduling/sliced_search.h"

namespace htn::server {
namespace {

constexpr std::int64_t kRoundStepsPerAgent = 100;  // What a round counts for starting one.

// Every agent is unpacked at once, and stays with its plan and its promises until the round ends.
std::int64_t RoundBytes(const wire::PackedBatch& batch) {
  constexpr std::size_t kBytesPerAgent = 512;
  constexpr std::size_t kBytesPerListWord = 64;
  constexpr std::size_t kBytesPerTokenByte = 32;
  std::size_t bytes = batch.agent_count * kBytesPerAgent + batch.values.size() * sizeof(Word) +
                      (batch.facts.words.size() + batch.calls.words.size()) * kBytesPerListWord;
  if (batch.running) {
    for (const wire::Running& running : *batch.running)
      bytes += running.token.size() * kBytesPerTokenByte;
  }
  return static_cast<std::int64_t>(bytes);
}

// A round records every plan, whether or not its token is asked for.
Order WithRunningPlans(Order order) {
  order.options.running = true;
  return order;
}

class CooperativeJob final : public Job {
 public:
  CooperativeJob(const Scheduler& scheduler, Order order, wire::PackedBatch batch,
                 std::size_t max_bytes, BatchDone done)
      : order_(WithRunningPlans(std::move(order))),
        batch_(std::move(batch)),
        max_bytes_(max_bytes),
        done_(std::move(done)),
        search_(scheduler, order_, batch_.shared, RoundBytes(batch_)),
        tokens_(*order_.program, order_.version, batch_.shared.world.objects) {}

  bool Advance() override {
    const absl::StatusOr<std::int64_t> steps = search_.BeginSlice();
    const bool is_over = steps.ok() && *steps > 0 && RunSlice(*steps);
    absl::Status status = steps.status();
    if (status.ok()) status = CheckReplySize(results_.least_bytes(), max_bytes_);
    if (status.ok())
      status = search_.Pause(kResultCopies * static_cast<std::int64_t>(results_.bytes()));
    if (!status.ok()) {
      Abandon(status);
    } else if (is_over) {
      done_(InOrder());
    }
    return is_over || !status.ok();
  }

  Clock::time_point deadline() const override { return order_.caller->deadline(); }

  // The planner goes back to its pool, where it must have its real world.
  void Abandon(const absl::Status& reason) override {
    if (in_round_) round_.Stop([](std::size_t, const Result&) {});
    done_(reason);
  }

 private:
  // Returns whether the round is over.
  bool RunSlice(std::int64_t steps) {
    if (search_.in_first_slice()) {
      batch_.Unpack(0, batch_.agent_count, words_);
      places_.resize(batch_.agent_count);
    }
    if (!in_round_ && !Enrol(steps)) return false;
    const auto report = [this](std::size_t position, const Result& result) {
      Add(enrolled_[position], result,
          batch_.running ? plans_[position].TokenAfter(result, tokens_) : "");
    };
    if (search_.out_of_time()) {
      round_.Stop(report);
      return true;
    }
    const std::int64_t slowdown = 1 + search_.start_steps() / kRoundStepsPerAgent;
    return round_.Advance(std::max<std::int64_t>(steps / slowdown, 1), report);
  }

  // Reads a slice's worth of the agents' tokens. After the last, it starts the round.
  bool Enrol(std::int64_t steps) {
    for (; next_ < batch_.agent_count; ++next_) {
      if (steps <= 0) return false;
      if (const absl::Status floats = batch_.CheckFloats(words_, next_); !floats.ok()) {
        steps -= kRoundStepsPerAgent;
        Refuse(next_, floats);
        continue;
      }
      Agent agent = AgentOf(batch_.shared, words_, next_);
      if (batch_.running) {
        const wire::Running& running = (*batch_.running)[next_];
        steps -= kTokenByteSteps * std::ssize(running.token);
        absl::StatusOr<LentPlan> lent = LentPlan::Read(tokens_, running, order_.game_time);
        if (!lent.ok()) {
          Refuse(next_, lent.status());
          continue;
        }
        agent = plans_.emplace_back(*std::move(lent)).GiveTo(agent);
      }
      agents_.push_back(agent);
      enrolled_.push_back(next_);
    }
    round_.Start(search_.planner(), agents_, search_.options(),
                 /*has_only_holds=*/!batch_.cooperative);
    return in_round_ = true;
  }

  void Refuse(std::size_t agent, const absl::Status& mistake) {
    const std::string message(mistake.message());
    Add(agent, {.outcome = Outcome::kError, .message = message}, "");
  }

  void Add(std::size_t agent, const Result& result, std::string_view token) {
    places_[agent] = results_.size();
    if (batch_.running) return results_.AddRunning(result, token);
    results_.Add(result);
  }

  wire::PackedResults InOrder() const {
    wire::PackedResults ordered{.others = {.search_steps = results_.search_steps}};
    for (const std::size_t place : places_) ordered.Add(results_, place);
    return ordered;
  }

  const Order order_;
  const wire::PackedBatch batch_;
  const std::size_t max_bytes_;
  BatchDone done_;
  SlicedSearch search_;
  PlanTokens tokens_;
  bool in_round_ = false;

  wire::Agents words_;
  std::size_t next_ = 0;               // To be enrolled.
  std::deque<LentPlan> plans_;         // As `agents_`, if the batch has running plans.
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
