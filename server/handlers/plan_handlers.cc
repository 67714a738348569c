#include "server/handlers/plan_handlers.h"

#include <algorithm>
#include <chrono>
#include <type_traits>
#include <utility>

#include "absl/strings/str_cat.h"
#include "planner/answer/answer.h"
#include "server/scheduling/batch_job.h"
#include "server/scheduling/plan_job.h"
#include "wire/answer_codec.h"
#include "wire/batch_codec.h"
#include "wire/endpoint.h"
#include "wire/problem_codec.h"

namespace htn::server {
namespace {

// Names make a plan hundreds of times larger in memory. A longer one would hardly fit in a reply.
constexpr std::size_t kMaxNamedWords = 2'000'000;
// Far beyond any search, and far below what overflows the clock.
constexpr double kMaxTimeLimitSeconds = 1e9;

absl::StatusOr<Problem> ReadRequest(const Domain& domain, const v1::PlanRequest& request) {
  const absl::StatusOr<Node> node = wire::DecodeProblem(request);
  if (!node.ok()) return node.status();
  return ReadProblem(domain, *node);
}

absl::Status WriteReply(const Domain& domain, const Problem& problem, const Result& result,
                        v1::PlanReply& reply) {
  if (result.steps.size() + result.tasks_left.size() + result.missing.size() > kMaxNamedWords) {
    return absl::ResourceExhaustedError(
        absl::StrCat("the answer has more than ", kMaxNamedWords,
                     " steps and arguments, the limit for Plan; PlanBatch carries more"));
  }
  const Objects& objects = problem.world.objects;
  Answer answer = MakeAnswer(domain, objects, problem.objective, result);
  answer.token = TokenOf(PlanTokens(domain, reply.version(), objects), result);
  wire::EncodeAnswer(std::move(answer), reply);
  return absl::OkStatus();
}

}  // namespace

absl::Status ReadBudget(const v1::Budget& asked, const Budget& most, Clock::time_point arrival,
                        Order& order) {
  const double seconds = asked.time_limit_seconds();
  const char* const negative = asked.steps() < 0          ? "steps"
                               : asked.depth() < 0        ? "depth"
                               : asked.memory_bytes() < 0 ? "memory_bytes"
                               : !(seconds >= 0)          ? "time_limit_seconds"
                                                          : nullptr;
  if (negative != nullptr) {
    return absl::InvalidArgumentError(
        absl::StrCat("budget.", negative, ": must be positive, or 0 for the default"));
  }
  Budget usual;
  if (seconds > 0) {
    usual.steps = most.steps;
    const std::chrono::duration<double> limit(std::min(seconds, kMaxTimeLimitSeconds));
    order.time_limit = arrival + std::chrono::duration_cast<Clock::duration>(limit);
  }
  const auto choose = [](std::int64_t value, std::int64_t otherwise, std::int64_t limit) {
    return std::min(value > 0 ? value : otherwise, limit);
  };
  order.options.budget = {.steps = choose(asked.steps(), usual.steps, most.steps),
                          .depth = choose(asked.depth(), usual.depth, most.depth),
                          .bytes = choose(asked.memory_bytes(), usual.bytes, most.bytes)};
  return absl::OkStatus();
}

template <typename Request, typename Reply>
absl::StatusOr<Order> PlanHandlers::Admit(const Request& request, Reply& reply,
                                          const Call& call) const {
  const auto history = registry_.Find(request.domain());
  if (!history.ok()) return history.status();
  const auto version = (*history)->Find(request.version());
  if (!version.ok()) return version.status();
  reply.set_version((*version)->id);
  if constexpr (std::is_same_v<Reply, v1::PlanBatchReply>) {
    if (const auto& current = (*history)->current(); current != *version) {
      reply.set_current_version(current->id);
    }
  }
  Order order{.program = (*version)->program,
              .options = {.cache = request.no_cache() ? nullptr : cache_},
              .caller = &call};
  if (request.has_running()) {
    order.options.running = true;
    order.version = (*version)->id;
  }
  absl::Status status = ReadBudget(request.budget(), limits_.budget, call.arrival(), order);
  if (!status.ok()) return status;
  return order;
}

void PlanHandlers::Plan(const v1::PlanRequest& request, v1::PlanReply& reply, CallPtr call) {
  absl::StatusOr<Order> order = Admit(request, reply, *call);
  if (!order.ok()) return call->Finish(order.status());
  order->options.explain = request.explain();
  order->options.decompose = request.decompose();
  const Domain& domain = DomainOf(*order->program);
  absl::StatusOr<Problem> read = ReadRequest(domain, request);
  if (!read.ok()) return call->Finish(read.status());
  PlanTokens tokens(domain, reply.version(), read->world.objects);
  absl::StatusOr<LentPlan> lent = LentPlan::Read(tokens, wire::DecodeRunning(request.running()));
  if (!lent.ok()) return call->Finish(lent.status());

  SchedulePlan(
      scheduler_, *std::move(order), *std::move(read),
      [this, &domain, &reply, call = std::move(call)](const Problem& problem,
                                                      const absl::StatusOr<Result>& result) {
        if (!result.ok()) return call->Finish(result.status());
        metrics_.RecordPlan(result->outcome, result->search_steps);
        call->Finish(WriteReply(domain, problem, *result, reply));
      },
      *std::move(lent));
}

void PlanHandlers::PlanBatch(const v1::PlanBatchRequest& request, v1::PlanBatchReply& reply,
                             CallPtr call) {
  absl::StatusOr<Order> order = Admit(request, reply, *call);
  if (!order.ok()) return call->Finish(order.status());
  if (request.version().empty()) {
    return call->Finish(absl::InvalidArgumentError(
        "version: a batch must name the version whose layout it follows; GetDomain gives both"));
  }
  if (request.agent_count() > limits_.batch_agents) {
    return call->Finish(absl::ResourceExhaustedError(
        absl::StrCat("agent_count: ", request.agent_count(), " is over the limit of ",
                     limits_.batch_agents, "; send smaller batches, or raise --max-batch")));
  }
  order->options.cache_only_if_it_pays = true;
  absl::StatusOr<wire::PackedBatch> batch = wire::DecodeBatch(DomainOf(*order->program), request);
  if (!batch.ok()) return call->Finish(batch.status());

  const Objective objective = batch->shared.objective;
  ScheduleBatch(scheduler_, *std::move(order), *std::move(batch), wire::kMaxMessageBytes,
                [this, objective, &reply,
                 call = std::move(call)](const absl::StatusOr<wire::BatchResults>& results) {
                  if (!results.ok()) return call->Finish(results.status());
                  metrics_.RecordBatch(results->outcomes, results->search_steps);
                  wire::EncodeResults(*results, objective, reply);
                  call->Finish(absl::OkStatus());
                });
}

}  // namespace htn::server
