#include "server/debugger/live_report.h"

#include <chrono>
#include <cstddef>
#include <optional>
#include <string>

#include "planner/base/text.h"
#include "planner/live/views.h"
#include "planner/search/plan_parts.h"
#include "server/debugger/namer.h"
#include "wire/enums.h"
#include "wire/problem_codec.h"

namespace htn::server {
namespace {

constexpr std::size_t kMaxListedAgents = 1000;
constexpr std::size_t kMaxNamedObjects = 20'000;

void Summarize(const AgentView& view, const Namer& namer, v1::AgentSummary& out) {
  out.set_id(view.id);
  out.set_domain(DomainOf(*view.program).name);
  out.set_tasks(namer.Calls(view.calls) + (view.more_calls ? ", ..." : ""));
  out.set_next_step(namer.Calls(view.next_step));
  if (view.outcome) out.set_outcome(wire::EncodeEnum<v1::Outcome>(*view.outcome));
  out.set_plan(view.plan);
  out.set_step_count(view.step_count);
  out.set_finished(view.progress.finished);
  out.set_reason(static_cast<v1::Reason>(view.reason));
  out.set_planned_at(view.planned_at);
}

// An outdated plan has `pause` in place of a step that no longer makes sense.
void AddStep(const Domain& domain, const Namer& namer, Words call, v1::Step& step) {
  step.set_text(namer.Calls(call));
  if (call.front() == kPause) return;
  const Action& action = domain.actions[call.front()];
  step.set_action(action.name);
  if (!action.by) return;
  const Word* argument = call.data() + 1;
  for (int i = 0; i < *action.by; ++i) argument += action.locals[i].type.width();
  step.set_agent(namer.Value(action.locals[*action.by].type, argument));
}

}  // namespace

absl::Status ReportStreams(const StreamHandlers& streams, const v1::ListStreamsRequest& request,
                           v1::ListStreamsReply& reply) {
  if (request.max_agents() > kMaxListedAgents) {
    return absl::InvalidArgumentError(
        Cat("max_agents: ", request.max_agents(), " is over the limit of ", kMaxListedAgents));
  }
  for (const auto& [id, listed] : streams.List()) {
    const MatchView view = listed.match->View();
    v1::StreamInfo& info = *reply.add_streams();
    info.set_id(id);
    info.mutable_opened_at()->set_seconds(std::chrono::system_clock::to_time_t(listed.opened_at));
    info.mutable_domains()->Add(view.domains.begin(), view.domains.end());
    info.set_cooperative(view.cooperative);
    info.set_ticks(view.ticks);
    info.set_agent_count(view.agents);
    info.set_memory_bytes(view.bytes);
    if (id != request.stream()) continue;
    for (const AgentView& agent :
         listed.match->ViewAgents(request.first_agent(), request.max_agents())) {
      Summarize(agent, Namer(DomainOf(*agent.program), *agent.objects), *reply.add_agents());
    }
  }
  return absl::OkStatus();
}

absl::Status ReportAgent(const StreamHandlers& streams, const v1::InspectAgentRequest& request,
                         v1::InspectAgentReply& reply) {
  const std::shared_ptr<const StreamMatch> match = streams.Find(request.stream());
  if (match == nullptr) {
    return absl::NotFoundError(Cat("stream ", request.stream(), " is not open on this server"));
  }
  const std::optional<AgentView> view = match->ViewAgent(request.agent());
  if (!view) {
    return absl::NotFoundError(Cat("stream ", request.stream(), " has no agent ", request.agent()));
  }
  const Domain& domain = DomainOf(*view->program);
  const Namer namer(domain, *view->objects);
  Summarize(*view, namer, *reply.mutable_agent());
  reply.set_message(view->message);
  reply.set_abort_steps(view->abort_steps);
  wire::EncodeRunning({.progress = view->progress, .repeat = view->repeat},
                      *reply.mutable_progress());
  for (Words left = view->steps; !left.empty();) {
    AddStep(domain, namer, TakeCall(domain, left), *reply.add_steps());
  }
  for (Words left = view->tasks_left; !left.empty();) {
    reply.add_tasks_left(namer.Calls(TakeCall(domain, left)));
  }

  const bool whole = namer.AddState(view->values, {view->facts}, *reply.mutable_state());
  reply.set_truncated(!whole || view->truncated || view->more_calls ||
                      view->objects->ids.size() > kMaxNamedObjects);
  v1::PlanRequest& afresh = *reply.mutable_request();
  afresh.set_domain(domain.name);
  afresh.set_version(view->version);
  if (reply.truncated()) return absl::OkStatus();
  afresh.set_plan(reply.agent().tasks());
  afresh.set_objective(std::string(ObjectiveName(view->objective)));
  afresh.set_seed(view->seed);
  namer.SetProblem(view->values, {view->facts}, {}, afresh);
  return absl::OkStatus();
}

}  // namespace htn::server
