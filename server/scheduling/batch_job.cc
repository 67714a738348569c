// A batch starts as one part, which plans its agents in order. One with many agents shares them at
// once among a few idle threads. Later, whenever a part with more than a slice of work left finds
// threads idle, it gives each an equal share of its remaining agents. So a small batch never leaves
// its thread, and an uneven one keeps every thread busy to the end. Parts meet only between slices,
// and the last to finish joins the results in order.
#include "server/scheduling/batch_job.h"

#include <algorithm>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "planner/compiler/program.h"
#include "server/scheduling/cooperative_job.h"
#include "server/scheduling/lent_plan.h"
#include "server/scheduling/sliced_search.h"

namespace htn::server {
namespace {

// Agents unpacked at a time: few enough that their words stay in the nearest cache.
constexpr std::size_t kBlockAgents = 64;
// What an agent costs besides its search, in search steps. Each of its words costs one more.
constexpr std::int64_t kAgentSteps = 16;
// In search steps: the least work for which it pays to wake a thread, and what that thread misses
// while it wakes. Each waking also holds up the thread that forks, hence the limit on parts.
constexpr std::size_t kLeastSharedSteps = 16'000;
constexpr std::size_t kWakingSteps = 6'000;
constexpr std::size_t kMaxFirstParts = 4;
constexpr std::size_t kReservedAgents = 4096;
// A batch's parts start with at most 1 / this of the account.
constexpr std::int64_t kSplitShare = 16;

// The most that one block of agents can take once it is unpacked and loaded.
std::int64_t BlockBytes(const wire::PackedBatch& batch) {
  constexpr std::size_t kBytesPerListWord = 64;
  std::size_t bytes =
      batch.values.empty() ? 0 : kBlockAgents * batch.shared.values.size() * sizeof(Word);
  for (const wire::PackedLists* lists : {&batch.facts, &batch.calls}) {
    std::size_t longest = 0;
    std::size_t begin = 0;
    for (const std::size_t end : lists->ends)
      longest = std::max(longest, end - std::exchange(begin, end));
    bytes += std::min(begin, kBlockAgents * longest) * sizeof(Word) + longest * kBytesPerListWord;
  }
  return static_cast<std::int64_t>(bytes);
}

// What the parts share. It gives the result when the last of them lets go.
class Gathering {
 public:
  Gathering(const Scheduler& runner, Order request, wire::PackedBatch agents, std::size_t max_bytes,
            BatchDone done)
      : scheduler(runner),
        order(std::move(request)),
        batch(std::move(agents)),
        max_bytes_(max_bytes),
        done_(std::move(done)),
        charge_(runner.memory(), MemoryUse::kSearches) {}

  ~Gathering() {
    if (!status_.ok()) {
      done_(status_);
      return;
    }
    wire::PackedResults all = std::move(parts_.begin()->second);
    parts_.erase(parts_.begin());
    for (const auto& [first, results] : parts_) all.Add(results);
    done_(std::move(all));
  }

  // Whether a part should go on, now that its results have grown by so much in the reply and here.
  absl::Status Grow(std::size_t reply_bytes, std::size_t held_bytes) {
    const std::lock_guard lock(mutex_);
    status_.Update(CheckReplySize(reply_bytes_ += reply_bytes, max_bytes_));
    if (status_.ok()) {
      status_ =
          charge_.Resize(charge_.bytes() + kResultCopies * static_cast<std::int64_t>(held_bytes));
    }
    return status_;
  }

  void Fail(const absl::Status& status) {
    const std::lock_guard lock(mutex_);
    status_.Update(status);
  }

  void HandIn(std::size_t first_agent, wire::PackedResults results) {
    const std::lock_guard lock(mutex_);
    parts_.emplace(first_agent, std::move(results));
  }

  const Scheduler scheduler;
  const Order order;
  const wire::PackedBatch batch;

 private:
  const std::size_t max_bytes_;
  BatchDone done_;
  std::mutex mutex_;
  absl::Status status_;                               // Guarded by `mutex_`.
  MemoryCharge charge_;                               // Guarded by `mutex_`.
  std::size_t reply_bytes_ = 0;                       // Guarded by `mutex_`.
  std::map<std::size_t, wire::PackedResults> parts_;  // Guarded by `mutex_`.
};

// The agents from `begin` up to `end`.
class Part final : public Job {
 public:
  Part(std::shared_ptr<Gathering> shared, std::size_t begin, std::size_t end, bool is_first)
      : shared_(std::move(shared)),
        search_(shared_->scheduler, shared_->order, shared_->batch.shared,
                BlockBytes(shared_->batch)),
        tokens_(*shared_->order.program, shared_->order.version,
                shared_->batch.shared.world.objects),
        begin_(begin),
        end_(end),
        block_begin_(begin),
        is_brief_(is_first) {
    results_.Reserve(std::min(end - begin, kReservedAgents));
  }

  bool Advance() override {
    const absl::StatusOr<std::int64_t> steps = search_.BeginSlice();
    absl::Status status = steps.status();
    if (status.ok() && *steps > 0) status = Work(*steps);
    const bool is_over = status.ok() && *steps > 0 && next() == end_;
    if (status.ok() && !is_over) status = search_.Pause();
    if (!status.ok()) {
      Abandon(status);
    } else if (is_over) {
      shared_->HandIn(begin_, std::move(results_));
    }
    return is_over || !status.ok();
  }

  bool has_forked() const { return end_ - begin_ < shared_->batch.agent_count; }

  void Abandon(const absl::Status& reason) override { shared_->Fail(reason); }
  Clock::time_point deadline() const override { return shared_->order.caller->deadline(); }

 private:
  std::size_t next() const { return begin_ + results_.size(); }

  absl::Status Work(std::int64_t steps) {
    if (search_.out_of_time()) {
      GiveUp();
    } else {
      if (!search_.in_first_slice()) {
        Split((end_ - next()) / (last_slice_agents_ + 1), 0);
      } else if (is_brief_ && begin_ == 0) {
        SplitAtOnce();
      }
      RunSlice(steps);
    }
    const std::size_t reply = results_.least_bytes();
    is_brief_ = is_brief_ && next() == end_;
    const std::size_t held = is_brief_ ? 0 : results_.bytes();
    return shared_->Grow(reply - std::exchange(reply_bytes_, reply),
                         held - std::exchange(held_bytes_, held));
  }

  // Before any agent has been planned, all that is known of the work is what loading them costs.
  void SplitAtOnce() {
    const std::size_t each = kAgentSteps + shared_->batch.shared.values.size();
    const std::size_t worthwhile = std::min(end_ * each / kLeastSharedSteps, kMaxFirstParts);
    if (worthwhile < 2) return;
    // The thread that brought the batch is not the executor's, but takes a core as well.
    const std::size_t cores = std::max(shared_->scheduler.executor.idle(), 2);
    Split(std::min(worthwhile, cores), kWakingSteps / each);
  }

  // Into at most `most_parts`. This part keeps `head_start` agents more than the others get.
  void Split(std::size_t most_parts, std::size_t head_start) {
    if (most_parts < 2) return;
    Executor& executor = shared_->scheduler.executor;
    // Each part loads the world again, and the batch must not be refused memory for that.
    const std::int64_t affordable =
        shared_->scheduler.memory().capacity() / kSplitShare / (search_.start_bytes() + 1);
    const std::int64_t others =
        std::min<std::int64_t>(executor.idle(), affordable - shared_.use_count());
    if (others < 1) return;
    for (std::size_t parts = std::min<std::size_t>(others + 1, most_parts); parts > 1; --parts) {
      const std::size_t cut = end_ - (end_ - next() - head_start) / parts;
      if (cut == end_) continue;
      executor.Fork(std::make_unique<Part>(shared_, cut, end_, is_brief_));
      end_ = cut;
    }
  }

  void RunSlice(std::int64_t steps) {
    const wire::PackedBatch& batch = shared_->batch;
    const Options& options = search_.options();
    Planner& planner = search_.planner();
    const std::size_t first = next();
    std::size_t index = first;
    for (; steps > 0 && index < end_; ++index) {
      std::int64_t cost = kAgentSteps;
      if (!searching_) {
        if (index == block_begin_ + block_.count) {
          block_begin_ = index;
          batch.Unpack(index, std::min(end_, index + kBlockAgents), block_);
        }
        const Agent agent = AgentOf(batch.shared, block_, index - block_begin_);
        cost += search_.start_steps() + std::ssize(agent.values) + std::ssize(agent.facts) +
                std::ssize(agent.calls);
        if (const absl::Status floats = batch.CheckFloats(block_, index - block_begin_);
            !floats.ok()) {
          steps -= cost + Refuse(floats);
          continue;
        }
        if (!batch.running) {
          planner.Start(agent, options);
        } else if (!StartRunning(agent, (*batch.running)[index], steps)) {
          continue;
        }
      }
      searching_ = !planner.Advance(std::max<std::int64_t>(steps, 1));
      if (searching_) break;
      const Result& result = planner.result();
      cost += Add(result) + std::ssize(result.message);
      steps -= cost + (result.cached ? std::ssize(result.steps) : result.search_steps);
    }
    last_slice_agents_ = index - first;
  }

  // Charges `steps` for the token. If that or the progress is bad, the agent has its error instead.
  bool StartRunning(const Agent& agent, const wire::Running& running, std::int64_t& steps) {
    steps -= kAgentSteps + kTokenByteSteps * std::ssize(running.token);
    absl::StatusOr<LentPlan> lent = LentPlan::Read(tokens_, running, shared_->order.game_time);
    if (!lent.ok()) {
      Refuse(lent.status());
      return false;
    }
    lent_ = *std::move(lent);
    search_.planner().Start(lent_.GiveTo(agent), search_.options());
    return true;
  }

  // Gives the next agent this error. Returns what its message cost, in search steps.
  std::int64_t Refuse(const absl::Status& mistake) {
    const std::string message(mistake.message());
    Add({.outcome = Outcome::kError, .message = message});
    return std::ssize(message);
  }

  // Returns what writing its token cost, in search steps.
  std::int64_t Add(const Result& result) {
    if (!shared_->batch.running) {
      results_.Add(result);
      return 0;
    }
    const std::string token = lent_.TokenAfter(result, tokens_);
    results_.AddRunning(result, token);
    return kTokenByteSteps * std::ssize(token);
  }

  // The search under way keeps its best plan so far.
  void GiveUp() {
    if (searching_) {
      search_.planner().Stop();
      Add(search_.planner().result());
    }
    while (next() < end_) {
      Add(Result{.outcome = Outcome::kBudgetExhausted, .message = "the time limit passed"});
    }
  }

  // First, so that the planner is back in its pool before the result goes out.
  const std::shared_ptr<Gathering> shared_;
  SlicedSearch search_;
  PlanTokens tokens_;
  LentPlan lent_;  // To agent `next()`.
  const std::size_t begin_;
  std::size_t end_;
  wire::Agents block_;
  std::size_t block_begin_;
  // It began with the batch, and has needed no second slice. A batch that is over so soon is
  // answered however little memory is free.
  bool is_brief_;
  wire::PackedResults results_;
  bool searching_ = false;  // The planner is in the middle of agent `next()`.
  std::size_t last_slice_agents_ = 0;
  std::size_t reply_bytes_ = 0;  // These two are of the results that `shared_` has counted.
  std::size_t held_bytes_ = 0;
};

}  // namespace

void ScheduleBatch(const Scheduler& scheduler, Order order, wire::PackedBatch batch,
                   std::size_t max_bytes, BatchDone done) {
  if (batch.cooperative || order.program->analysis().has_holds) {
    return ScheduleCooperativeBatch(scheduler, std::move(order), std::move(batch), max_bytes,
                                    std::move(done));
  }
  const std::size_t count = batch.agent_count;
  auto first = std::make_unique<Part>(
      std::make_shared<Gathering>(scheduler, std::move(order), std::move(batch), max_bytes,
                                  std::move(done)),
      0, count, true);
  if (first->Advance()) return;
  // A batch that found idle threads is not to be refused for the room that its own parts now take.
  Executor& executor = scheduler.executor;
  first->has_forked() ? executor.Fork(std::move(first)) : executor.Submit(std::move(first));
}

}  // namespace htn::server
