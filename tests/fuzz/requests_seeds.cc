// Each example as a request of every kind. See requests.h.
#include <google/protobuf/util/json_util.h>

#include <algorithm>

#include "htn/planner.h"
#include "htn/v1/stream.pb.h"
#include "planner/live/plan_token.h"
#include "planner/search/running_plan.h"
#include "tests/fuzz/examples.h"
#include "tests/fuzz/exercise.h"
#include "tests/fuzz/requests.h"
#include "tests/fuzz/target.h"
#include "tests/planner/live/tokens/seal.h"
#include "wire/batch_codec.h"
#include "wire/domain_codec.h"
#include "wire/problem_codec.h"
#include "wire/stream_codec.h"

namespace htn::fuzz {
namespace {

std::string Json(const google::protobuf::Message& message) {
  std::string text;
  Require(google::protobuf::util::MessageToJsonString(message, &text).ok(),
          "a seed has a JSON form");
  return text;
}

// Empty if the example needs facts.
std::string TokenOf(const Example& example) {
  const Problem& problem = example.problem;
  Options options{.objective = problem.objective, .goal = problem.goal, .budget = kSmallBudget};
  options.running = true;
  Planner planner;
  Require(planner.Load(example.program, problem.world).ok(), "an example loads");
  std::string token;
  if (const RunningPlan* plan = planner.Plan(AgentOf(problem), options).running) {
    PlanTokens(*example.program, example.version, problem.world.objects).Write(*plan, token);
  }
  return token;
}

v1::PlanBatchRequest BatchOf(const Problem& problem, const std::string& token,
                             std::size_t variant) {
  wire::Batch batch{
      .shared = problem, .running = variant % 3 != 0, .cooperative = variant % 3 == 2};
  batch.shared.calls.clear();
  for (int agent = 0; agent < 3; ++agent) batch.agents.Add(AgentOf(problem));
  batch.agents.running = {{token}};
  v1::PlanBatchRequest request;
  wire::EncodeBatch(batch, request);
  return request;
}

std::string TicksOf(const Example& example, const std::string& token, bool cooperative) {
  const Problem& problem = example.problem;
  Changes first{.domain = "a",
                .version = example.version,
                .objects = problem.world.objects,
                .world = problem.world.facts};
  for (const AgentId agent : {1, 2}) {
    first.Add(agent);
    first.SetTasks(agent, problem.calls, agent == 2);
    first.SetValues(agent, problem.values);
    first.SetFacts(agent, problem.facts);
  }
  first.restored.push_back({2, 1, token});
  Changes second{.domain = "a", .version = example.version};
  second.SetProgress(1, 1, {.finished = 1});
  second.SetBars(2, {});
  second.SetSensed(2, {});
  Changes third{.domain = "a", .version = example.version, .objects = problem.world.objects};
  std::reverse(third.objects->ids.begin(), third.objects->ids.end());

  std::string bytes;
  for (const Tick& tick : {Tick{{}, {first}}, Tick{{}, {second}}, Tick{{}, {third}}, Tick{{2}, {}},
                           Tick{.changes = {first}, .reset = true, .lockstep = true}}) {
    v1::PlanStreamRequest request;
    wire::EncodeTick(tick, request);
    if (bytes.empty()) {
      wire::EncodeStreamOptions({.cooperative = cooperative, .tokens = true},
                                *request.mutable_options());
    }
    const std::string message = request.SerializeAsString();
    bytes +=
        std::string{static_cast<char>(message.size()), static_cast<char>(message.size() >> 8)} +
        message;
  }
  return bytes;
}

}  // namespace

std::vector<Seed> Seeds() {
  std::vector<Seed> seeds;
  for (std::size_t i = 0; i < Examples().size(); ++i) {
    const Example& example = Examples()[i];
    const auto add = [&](Decoder decoder, const std::string& bytes) {
      seeds.push_back({std::string{static_cast<char>(decoder), static_cast<char>(i)} + bytes});
    };
    const std::string token = example.old_token.empty() ? TokenOf(example) : example.old_token;
    if (!token.empty()) add(Decoder::kToken, std::string(2, '\0') + Unsealed(token));

    v1::PlanRequest plan;
    Require(wire::EncodeProblem(example.document, plan).ok(), "an example can be sent");
    plan.set_explain(i % 2 == 1);
    if (i % 3 == 1) plan.mutable_running()->set_token(token);
    add(Decoder::kPlan, plan.SerializeAsString());
    if (i % 4 == 0) add(Decoder::kJsonPlan, Json(plan));

    if (example.problem.script == nullptr) {
      const v1::PlanBatchRequest batch = BatchOf(example.problem, token, i);
      add(Decoder::kPlanBatch, batch.SerializeAsString());
      if (i % 4 == 0) add(Decoder::kJsonBatch, Json(batch));
      add(Decoder::kTicks, TicksOf(example, token, i % 2 == 1));
    }
    if (i == 0 || example.program != Examples()[i - 1].program) {
      v1::RegisterDomainRequest registration;
      wire::EncodeSources(example.domain().files, *registration.mutable_files());
      add(Decoder::kRegistration, registration.SerializeAsString());
    }
  }
  return seeds;
}

}  // namespace htn::fuzz
