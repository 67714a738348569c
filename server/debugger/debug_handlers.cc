#include "server/debugger/debug_handlers.h"

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "planner/compiler/program.h"
#include "planner/search/plan_parts.h"
#include "server/debugger/live_report.h"
#include "server/debugger/namer.h"
#include "server/debugger/outline.h"
#include "server/debugger/problem_file.h"
#include "server/scheduling/domain_memory.h"
#include "server/scheduling/one_slice.h"
#include "server/scheduling/plan_job.h"

namespace htn::server {
namespace {

constexpr int kMaxReplayedSteps = 10'000;

}  // namespace

template <typename Work>
void DebugHandlers::Run(CallPtr call, Work work) {
  SubmitOneSlice(scheduler_.executor,
                 [call = std::move(call), work = std::move(work)](const absl::Status& status) {
                   call->Finish(status.ok() ? work() : status);
                 });
}

template <typename Work>
void DebugHandlers::RunWithVersion(const std::string& domain, const std::string& version,
                                   CallPtr call, Work work) {
  registry_.Resolve(
      domain, version,
      [this, call = std::move(call), work](const absl::StatusOr<Registry::Found>& found) mutable {
        if (!found.ok()) return call->Finish(found.status());
        Run(std::move(call), [pinned = found->version, work] { return work(*pinned); });
      });
}

void DebugHandlers::DescribeDomain(const v1::DescribeDomainRequest& request,
                                   v1::DescribeDomainReply& reply, CallPtr call) {
  RunWithVersion(request.name(), request.version(), std::move(call), [&](const Version& version) {
    reply.set_version(version.id);
    Outline(version.domain(), reply);
    return absl::OkStatus();
  });
}

void DebugHandlers::ReadProblems(const v1::ReadProblemsRequest& request,
                                 v1::ReadProblemsReply& reply, CallPtr call) {
  RunWithVersion(request.domain(), request.version(), std::move(call), [&](const Version& version) {
    const std::string_view text = request.file().text();
    const auto charge = ChargeLoading(scheduler_.memory(), {&text, 1});
    return charge.ok() ? ReadProblemFile(version.domain(), request.file(), reply) : charge.status();
  });
}

void DebugHandlers::TracePlan(const v1::PlanRequest& request, v1::TracePlanReply& reply,
                              CallPtr call) {
  plans_.PlanThen(request, *reply.mutable_plan(), std::move(call),
                  [&](const Problem& problem, const Result& result, CallPtr planned) {
                    Replay(request.domain(), problem, result.steps, reply, std::move(planned));
                  });
}

// Plans the steps themselves as a running plan, which records every write that it predicts.
void DebugHandlers::Replay(const std::string& domain, Problem problem, Words steps,
                           v1::TracePlanReply& reply, CallPtr call) {
  const absl::StatusOr<Registry::Found> found = registry_.Find(domain, reply.plan().version());
  if (!found.ok()) return call->Finish(found.status());
  const Domain& pinned = found->version->domain();
  Words left = steps;
  for (int step = 0; step < kMaxReplayedSteps && !left.empty(); ++step) TakeCall(pinned, left);
  const bool whole =
      Namer(pinned, problem.world.objects)
          .AddState(problem.values, {problem.facts, problem.world.facts}, *reply.mutable_state());
  reply.set_truncated(!whole || !left.empty());
  if (steps.empty()) return call->Finish(absl::OkStatus());

  // A step's draws follow from its place among the tasks, so those are planned again instead.
  if (found->version->program->analysis().has_random_steps) {
    left = {};
  } else {
    problem.calls.assign(steps.begin(), steps.end() - std::ssize(left));
    problem.script = nullptr;
    problem.goal.clear();
    problem.objective = Objective::kFirst;
  }
  std::vector<Word> expected(steps.begin(), steps.end() - std::ssize(left));
  Order order{.program = found->version->program, .options = {.running = true}, .caller = &*call};
  const absl::Status status = ReadBudget({}, limits_.budget, call->arrival(), order);
  if (!status.ok()) return call->Finish(status);
  SchedulePlan(scheduler_, std::move(order), std::move(problem),
               [&pinned, &reply, expected = std::move(expected), call = std::move(call)](
                   const Problem& replayed, const absl::StatusOr<Result>& result, LentPlan&) {
                 if (!result.ok()) return call->Finish(result.status());
                 const Namer namer(pinned, replayed.world.objects);
                 if (result->outcome != Outcome::kFound ||
                     !std::ranges::equal(result->steps, expected) ||
                     !namer.AddChanges(result->running->writes, reply)) {
                   reply.set_truncated(true);
                 }
                 call->Finish(absl::OkStatus());
               });
}

void DebugHandlers::ListStreams(const v1::ListStreamsRequest& request, v1::ListStreamsReply& reply,
                                CallPtr call) {
  Run(std::move(call), [&] { return ReportStreams(streams_, request, reply); });
}

void DebugHandlers::InspectAgent(const v1::InspectAgentRequest& request,
                                 v1::InspectAgentReply& reply, CallPtr call) {
  Run(std::move(call), [&] { return ReportAgent(streams_, request, reply); });
}

}  // namespace htn::server
