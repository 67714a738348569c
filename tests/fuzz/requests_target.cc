// Every request decoder, and then the server's own jobs on a small budget. See requests.h.
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include <deque>
#include <memory>
#include <utility>

#include "htn/planner.h"
#include "htn/v1/stream.pb.h"
#include "planner/live/progress.h"
#include "planner/live/stream_match.h"
#include "server/handlers/answer_size.h"
#include "server/handlers/request_memory.h"
#include "server/http/json_reader.h"
#include "server/scheduling/batch_job.h"
#include "server/scheduling/plan_job.h"
#include "tests/fuzz/examples.h"
#include "tests/fuzz/exercise.h"
#include "tests/fuzz/requests.h"
#include "tests/fuzz/target.h"
#include "tests/planner/live/tokens/seal.h"
#include "wire/answer_codec.h"
#include "wire/batch_codec.h"
#include "wire/domain_codec.h"
#include "wire/endpoint.h"
#include "wire/problem_codec.h"
#include "wire/stream_codec.h"

namespace htn::fuzz {
namespace {

using server::Job;

constexpr std::size_t kMaxAgents = 20;
constexpr std::int64_t kMemoryBytes = 16 << 20;
constexpr std::int64_t kSliceSteps = 600;

// A server of one thread, which claims to have another so that batches are split.
class SmallServer final : server::Executor, server::Caller {
 public:
  explicit SmallServer(const Example& example) : example_(example) {}

  template <typename Request>
  bool Parse(std::string_view bytes, Request& request) {
    const int size = static_cast<int>(bytes.size());
    google::protobuf::io::ArrayInputStream stream(bytes.data(), size);
    const absl::Status charged =
        server::ChargeRequest(memory_, *Request::descriptor(), size, stream).status();
    if (absl::IsResourceExhausted(charged) || !request.ParseFromArray(bytes.data(), size))
      return false;
    Require(charged.ok(), "what parses can be weighed");
    return true;
  }

  bool Serve(const v1::PlanRequest& request, Node sections = {}) {
    const absl::StatusOr<Node> node = wire::DecodeProblem(request, std::move(sections));
    if (!node.ok()) return false;
    absl::StatusOr<Problem> problem = ReadProblem(example_.domain(), *node);
    if (!problem.ok()) return false;
    server::Order order = OrderFor(request.has_running());
    order.options.explain = request.explain();
    order.options.decompose = request.decompose();
    return Plan(std::move(order), *std::move(problem), wire::DecodeRunning(request.running()));
  }

  bool Serve(const v1::PlanBatchRequest& request) {
    if (request.agent_count() > kMaxAgents) return false;
    absl::StatusOr<wire::PackedBatch> batch = wire::DecodeBatch(example_.domain(), request);
    if (!batch.ok()) return false;
    const Objective objective = batch->shared.objective;
    ScheduleBatch(scheduler_, OrderFor(request.has_running()), *std::move(batch),
                  wire::kMaxMessageBytes, [&](const absl::StatusOr<wire::PackedResults>& results) {
                    if (!Answered(results.ok())) return;
                    v1::PlanBatchReply reply;
                    wire::EncodeResults(*results, objective, reply);
                    wire::BatchResults read;
                    Require(wire::DecodeResults(reply, request.agent_count(), read).ok(),
                            "a client can read a batch's reply");
                  });
    return Finish();
  }

  bool ServeToken(std::string_view input) {
    const unsigned finished = TakeByte(input);
    const unsigned rest = TakeByte(input);
    const wire::Running running{Sealed(input), ProgressOf(finished, rest & 3, rest >> 3),
                                (rest & 4) != 0};
    return Plan(OrderFor(true), example_.problem, running);
  }

  bool ServeTicks(std::string_view input) {
    std::optional<StreamMatch> match;
    while (!input.empty()) {
      const std::size_t low = TakeByte(input);
      const std::string_view bytes = input.substr(0, low | TakeByte(input) << 8);
      input.remove_prefix(bytes.size());
      v1::PlanStreamRequest request;
      if (!Parse(bytes, request)) return false;
      absl::StatusOr<MatchOptions> options = wire::DecodeStreamOptions(request.options());
      if (!options.ok()) return false;
      options->budget = kSmallBudget;
      const auto admit = [](MatchSize size) {
        return size.agents <= kMaxAgents && size.bytes <= kMemoryBytes
                   ? absl::OkStatus()
                   : absl::ResourceExhaustedError("too large");
      };
      if (!match) match.emplace(*options, admit);
      ok_ = Answer(request, options->objective, *match);
    }
    return ok_;
  }

 private:
  void Submit(std::unique_ptr<Job> job) override { jobs_.push_back(std::move(job)); }
  void Fork(std::unique_ptr<Job> job) override { jobs_.push_back(std::move(job)); }
  int idle() const override { return jobs_.empty() ? 1 : 0; }
  absl::Status Interruption() const override { return absl::OkStatus(); }

  server::Order OrderFor(bool running) {
    server::Order order{.program = example_.program, .caller = this, .version = example_.version};
    order.options.budget = kSmallBudget;
    order.options.cache = &cache_;
    order.options.running = running;
    return order;
  }

  bool Plan(server::Order order, Problem problem, const wire::Running& running) {
    const Domain& domain = example_.domain();
    PlanTokens tokens(*example_.program, example_.version, problem.world.objects);
    absl::StatusOr<server::LentPlan> lent = server::LentPlan::Read(tokens, running, {});
    if (!lent.ok()) return false;
    const auto done = [&](const Problem& solved, const absl::StatusOr<Result>& result,
                          server::LentPlan& held) {
      if (!Answered(result.ok())) return;
      const Objects& objects = solved.world.objects;
      server::MeasureAnswer(domain, objects, *result);
      held.TokenAfter(*result, PlanTokens(*example_.program, example_.version, objects));
      v1::PlanReply reply;
      wire::EncodeAnswer(MakeAnswer(domain, objects, solved.objective, *result), reply);
      Require(wire::DecodeAnswer(reply).ok(), "a client can read a plan's reply");
    };
    SchedulePlan(scheduler_, std::move(order), std::move(problem), done, *std::move(lent));
    return Finish();
  }

  bool Answer(const v1::PlanStreamRequest& request, Objective objective, StreamMatch& match) const {
    absl::StatusOr<Tick> tick = wire::DecodeTick(request);
    if (!tick.ok()) return false;
    // A name of another length stands for another domain, so that agents can move between them.
    for (Changes& changes : tick->changes) {
      const std::size_t other = changes.domain.size() * 7 % Examples().size();
      changes.program = changes.domain.size() == 1 ? example_.program : Examples()[other].program;
    }
    if (!match.Start(*tick).ok()) return false;
    wire::TickReply reply;
    while (!match.Advance(kSliceSteps, [&](const Update& update) { reply.Add(update); })) {
    }
    v1::PlanStreamReply message;
    wire::EncodeTickReply(reply, objective, message);
    Require(wire::DecodeTickReply(message, reply).ok(), "a client can read a tick's reply");
    return true;
  }

  bool Answered(bool ok) {
    ++answers_;
    return ok_ = ok;
  }

  bool Finish() {
    while (!jobs_.empty()) {
      std::unique_ptr<Job> job = std::move(jobs_.front());
      jobs_.pop_front();
      if (!job->Advance()) jobs_.push_back(std::move(job));
    }
    Require(answers_ == 1, "a request is answered once");
    return ok_;
  }

  const Example& example_;
  server::MemoryAccount memory_{kMemoryBytes};
  server::PlannerPool planners_{1, memory_};
  PlanCache cache_{1 << 20};
  std::deque<std::unique_ptr<Job>> jobs_;
  const server::Scheduler scheduler_{*this, planners_, kSliceSteps};
  int answers_ = 0;
  bool ok_ = false;
};

template <typename Request>
bool ServeBinary(SmallServer& server, std::string_view input) {
  Request request;
  return server.Parse(input, request) && server.Serve(request);
}

bool ServeJsonPlan(SmallServer& server, std::string_view input) {
  v1::PlanRequest request;
  absl::StatusOr<Node> sections = server::ReadJsonRequest(input, request);
  return sections.ok() && server.Serve(request, *std::move(sections));
}

bool ServeJsonBatch(SmallServer& server, std::string_view input) {
  v1::PlanBatchRequest request;
  return server::ReadJsonRequest(input, request).ok() && server.Serve(request);
}

bool Register(SmallServer& server, std::string_view input) {
  v1::RegisterDomainRequest request;
  if (!server.Parse(input, request)) return false;
  const auto program = Load(wire::DecodeSources(request.files()));
  if (program == nullptr) return false;
  v1::Layout layout;
  wire::EncodeLayout(DomainOf(*program), layout);
  return true;
}

}  // namespace

bool Run(std::string_view input) {
  const auto decoder = static_cast<Decoder>(TakeByte(input) % static_cast<int>(Decoder::kCount));
  SmallServer server(Examples()[TakeByte(input) % Examples().size()]);
  switch (decoder) {
    case Decoder::kPlan:
      return ServeBinary<v1::PlanRequest>(server, input);
    case Decoder::kPlanBatch:
      return ServeBinary<v1::PlanBatchRequest>(server, input);
    case Decoder::kTicks:
      return server.ServeTicks(input);
    case Decoder::kToken:
      return server.ServeToken(input);
    case Decoder::kRegistration:
      return Register(server, input);
    case Decoder::kJsonPlan:
      return ServeJsonPlan(server, input);
    default:
      return ServeJsonBatch(server, input);
  }
}

}  // namespace htn::fuzz
