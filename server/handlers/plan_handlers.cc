#include "server/handlers/plan_handlers.h"

#include <algorithm>
#include <chrono>
#include <type_traits>
#include <utility>

#include "absl/strings/str_cat.h"
#include "htn/answer.h"
#include "planner/search/plan_list.h"
#include "server/handlers/answer_size.h"
#include "server/handlers/request_memory.h"
#include "server/scheduling/batch_job.h"
#include "server/scheduling/domain_memory.h"
#include "server/scheduling/one_slice.h"
#include "server/scheduling/plan_job.h"
#include "wire/answer_codec.h"
#include "wire/batch_codec.h"
#include "wire/endpoint.h"
#include "wire/problem_codec.h"

namespace htn::server {
namespace {

// Far beyond any search, and far below what overflows the clock.
constexpr double kMaxTimeLimitSeconds = 1e9;

// A transport charges for a message's items. These are for what decoding makes of their contents.
constexpr std::size_t kBytesPerHddlByte = kBytesPerSourceByte / 2;
constexpr std::size_t kBytesPerTokenByte = 32;

std::size_t DecodingBytes(const v1::PlanRequest& request) {
  return request.plan().size() * kBytesPerSourceByte + request.hddl().size() * kBytesPerHddlByte +
         request.running().token().size() * kBytesPerTokenByte;
}

std::size_t DecodingBytes(const v1::PlanBatchRequest& request) {
  const std::size_t each = (request.has_running() ? 16 : 0) + (request.has_facts() ? 2 : 0) +
                           (request.has_agent_calls() ? 2 : 0);
  std::size_t words = request.agent_count() * each;
  for (const v1::WordArray* array : {&request.world_facts(), &request.calls(), &request.goal()}) {
    words += array->data().size() / std::max(array->width(), 1U);
  }
  std::size_t longest_token = 0;
  for (const std::string& token : request.running().tokens())
    longest_token = std::max(longest_token, token.size());
  return words * sizeof(Word) + request.plan().size() * kBytesPerSourceByte +
         longest_token * kBytesPerTokenByte;
}

absl::Status CheckBatch(const v1::PlanBatchRequest& request, const PlanLimits& limits) {
  if (request.version().empty()) {
    return absl::InvalidArgumentError(
        "version: a batch must name the version whose layout it follows; GetDomain gives both");
  }
  if (request.agent_count() <= limits.batch_agents) return absl::OkStatus();
  return absl::ResourceExhaustedError(absl::StrCat("agent_count: ", request.agent_count(),
                                                   " is over the limit of ", limits.batch_agents,
                                                   "; send smaller batches, or raise --max-batch"));
}

absl::StatusOr<Problem> ReadRequest(const Domain& domain, const v1::PlanRequest& request,
                                    Call& call) {
  const absl::StatusOr<Node> node = wire::DecodeProblem(request, call.TakeStructs());
  if (!node.ok()) return node.status();
  return ReadProblem(domain, *node);
}

absl::Status WriteReply(const Program& program, const Problem& problem, const Result& result,
                        LentPlan& lent, MemoryCharge& memory, v1::PlanReply& reply) {
  const Domain& domain = DomainOf(program);
  const Objects& objects = problem.world.objects;
  const AnswerSize size = MeasureAnswer(domain, objects, result);
  if (size.items > kMaxAnswerItems || size.text_bytes > wire::kMaxMessageBytes) {
    return absl::ResourceExhaustedError(
        absl::StrCat("the answer would pass the limit for Plan of ", kMaxAnswerItems,
                     " steps and arguments, or ", wire::kMaxMessageBytes >> 20,
                     " MiB of names and meta; PlanBatch carries more"));
  }
  if (absl::Status status = memory.Resize(memory.bytes() + size.memory_bytes()); !status.ok())
    return status;
  Answer answer = MakeAnswer(domain, objects, problem.objective, result);
  answer.token = lent.TokenAfter(result, PlanTokens(program, reply.version(), objects));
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

struct PlanHandlers::Admitted {
  CallPtr call;
  MemoryCharge memory;
  Order order;
};

template <typename Request, typename Reply, typename Start>
void PlanHandlers::Admit(const Request& request, Reply& reply, CallPtr call, Start start) const {
  auto resolved = [this, &request, &reply, call = std::move(call),
                   start = std::move(start)](const absl::StatusOr<Registry::Found>& found) mutable {
    Admitted admitted{std::move(call), MemoryCharge(scheduler_.memory(), MemoryUse::kRequests)};
    const absl::Status status =
        found.ok() ? Prepare(request, *found, reply, admitted) : found.status();
    if (!status.ok()) return admitted.call->Finish(status);
    if (!IsSlowToParse(admitted.memory)) return start(std::move(admitted));
    SubmitOneSlice(scheduler_.executor, [admitted = std::move(admitted),
                                         start = std::move(start)](absl::Status turn) mutable {
      if (turn.ok()) turn = admitted.call->Interruption();
      turn.ok() ? start(std::move(admitted)) : admitted.call->Finish(turn);
    });
  };
  registry_.Resolve(request.domain(), request.version(), std::move(resolved));
}

template <typename Request, typename Reply>
absl::Status PlanHandlers::Prepare(const Request& request, const Registry::Found& found,
                                   Reply& reply, Admitted& admitted) const {
  const Version& version = *found.version;
  reply.set_version(version.id);
  if constexpr (std::is_same_v<Reply, v1::PlanBatchReply>) {
    if (absl::Status status = CheckBatch(request, limits_); !status.ok()) return status;
    if (const auto& current = found.history->current(); current != found.version) {
      reply.set_current_version(current->id);
    }
  }
  Order& order = admitted.order;
  order.program = version.program;
  order.options.cache = request.no_cache() ? nullptr : cache_;
  order.caller = admitted.call.get();
  if (request.has_running()) {
    order.options.running = true;
    order.version = version.id;
    order.game_time = std::chrono::nanoseconds(request.time_nanoseconds());
  }
  absl::Status status =
      ReadBudget(request.budget(), limits_.budget, admitted.call->arrival(), order);
  if (!status.ok()) return status;
  return admitted.memory.Resize(static_cast<std::int64_t>(DecodingBytes(request)));
}

void PlanHandlers::Plan(const v1::PlanRequest& request, v1::PlanReply& reply, CallPtr call) {
  PlanThen(request, reply, std::move(call), nullptr);
}

void PlanHandlers::PlanThen(const v1::PlanRequest& request, v1::PlanReply& reply, CallPtr call,
                            Sequel sequel) {
  Admit(request, reply, std::move(call),
        [this, &request, &reply, sequel = std::move(sequel)](Admitted admitted) mutable {
          StartPlan(request, reply, std::move(admitted), std::move(sequel));
        });
}

void PlanHandlers::StartPlan(const v1::PlanRequest& request, v1::PlanReply& reply,
                             Admitted admitted, Sequel sequel) {
  Order& order = admitted.order;
  order.options.explain = request.explain();
  order.options.decompose = request.decompose();
  if (request.plans() != 0) order.options.plans = request.plans();
  if (const std::string wrong = CheckPlanCount(order.options); !wrong.empty())
    return admitted.call->Finish(absl::InvalidArgumentError(wrong));
  const Domain& domain = DomainOf(*order.program);
  absl::StatusOr<Problem> read = ReadRequest(domain, request, *admitted.call);
  if (!read.ok()) return admitted.call->Finish(read.status());
  PlanTokens tokens(*order.program, reply.version(), read->world.objects);
  absl::StatusOr<LentPlan> lent =
      LentPlan::Read(tokens, wire::DecodeRunning(request.running()), order.game_time);
  if (!lent.ok()) return admitted.call->Finish(lent.status());

  auto done = [this, &program = *order.program, &reply, call = std::move(admitted.call),
               memory = std::move(admitted.memory), sequel = std::move(sequel)](
                  const Problem& problem, const absl::StatusOr<Result>& result,
                  LentPlan& held) mutable {
    if (!result.ok()) return call->Finish(result.status());
    metrics_.RecordPlan(result->outcome, result->search_steps);
    const absl::Status status = WriteReply(program, problem, *result, held, memory, reply);
    if (!status.ok() || !sequel) return call->Finish(status);
    sequel(problem, *result, std::move(call));
  };
  SchedulePlan(scheduler_, std::move(order), *std::move(read), std::move(done), *std::move(lent));
}

void PlanHandlers::PlanBatch(const v1::PlanBatchRequest& request, v1::PlanBatchReply& reply,
                             CallPtr call) {
  Admit(request, reply, std::move(call), [this, &request, &reply](Admitted admitted) {
    StartBatch(request, reply, std::move(admitted));
  });
}

void PlanHandlers::StartBatch(const v1::PlanBatchRequest& request, v1::PlanBatchReply& reply,
                              Admitted admitted) {
  Order& order = admitted.order;
  order.options.cache_only_if_it_pays = true;
  absl::StatusOr<wire::PackedBatch> batch = wire::DecodeBatch(DomainOf(*order.program), request);
  if (!batch.ok()) return admitted.call->Finish(batch.status());

  auto done = [this, objective = batch->shared.objective, &reply, call = std::move(admitted.call),
               memory =
                   std::move(admitted.memory)](const absl::StatusOr<wire::PackedResults>& results) {
    if (!results.ok()) return call->Finish(results.status());
    metrics_.RecordBatch(results->others.outcomes, results->others.search_steps);
    wire::EncodeResults(*results, objective, reply);
    call->Finish(absl::OkStatus());
  };
  ScheduleBatch(scheduler_, std::move(order), *std::move(batch), wire::kMaxMessageBytes,
                std::move(done));
}

}  // namespace htn::server
