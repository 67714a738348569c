#include "wire/batch_codec.h"

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "htn/v1/batch.pb.h"
#include "planner/base/text.h"
#include "planner/hddl/problem_reader.h"
#include "planner/live/progress.h"
#include "planner/live/renumbering.h"
#include "planner/load/calls.h"
#include "planner/model/constants.h"
#include "wire/arrays.h"
#include "wire/enums.h"

namespace htn::wire {
namespace {

absl::StatusOr<Objects> DecodeObjects(const Domain& domain, const v1::PlanBatchRequest& request) {
  Objects objects{{request.object_counts().begin(), request.object_counts().end()},
                  {request.object_ids().begin(), request.object_ids().end()}};
  if (objects.counts.empty()) objects.counts.resize(domain.object_types.size());
  if (objects.counts.size() != domain.object_types.size()) {
    return absl::InvalidArgumentError(absl::StrCat("object_counts: has ", objects.counts.size(),
                                                   " counts, but the domain has ",
                                                   domain.object_types.size(), " object types"));
  }
  Word total = 0;
  for (const Word count : objects.counts) total += count;
  if (!objects.ids.empty() && std::ssize(objects.ids) != total) {
    return absl::InvalidArgumentError(absl::StrCat("object_ids: has ", objects.ids.size(),
                                                   " ids, but object_counts add up to ", total));
  }
  if (absl::Status status = CheckConstants(domain, objects); !status.ok()) return status;
  return objects;
}

// `plan` is a list of calls, or an HDDL problem. No list of calls starts as one of those does.
absl::StatusOr<Tasks> ReadPlan(const Domain& domain, const std::string& plan,
                               const Objects& objects) {
  if (!domain.hddl || WordLength(Trim(plan)) > 0) return ReadTasks(domain, plan, objects);
  absl::StatusOr<Problem> read = ReadHddlProblem(domain, plan, "hddl");
  if (!read.ok()) return read.status();
  if (read->world.objects.counts != objects.counts) {
    return absl::InvalidArgumentError(
        "plan: the HDDL problem's objects are not those of the batch");
  }
  return Tasks{std::move(read->calls), std::move(read->script)};
}

// Checks the words that the agents share now, and leaves their own until they are unpacked.
absl::Status RefuseSubnormals(const Domain& domain, PackedBatch& batch) {
  SubnormalCheck check(domain);
  absl::Status status = check.CheckFacts("world_facts", batch.shared.world.facts);
  status.Update(check.CheckFacts("goal", batch.shared.goal));
  status.Update(check.CheckCalls("calls", batch.shared.calls));
  if (check.has_float_variables() || !batch.calls.ends.empty()) batch.subnormals = std::move(check);
  return status;
}

void EncodeRunningStates(const Agents& agents, v1::RunningStates& message) {
  if (agents.running.empty()) return;
  std::vector<Word> finished(agents.count);
  std::vector<Word> next(agents.count);
  std::vector<Word> early(agents.count);
  std::vector<Word> repeat(agents.count);
  for (std::size_t agent = 0; agent < agents.count; ++agent) {
    std::string& token = *message.add_tokens();
    if (agent >= agents.running.size()) continue;
    const Running& running = agents.running[agent];
    token = running.token;
    finished[agent] = running.progress.finished;
    next[agent] = static_cast<Word>(running.progress.next);
    early[agent] = static_cast<Word>(running.progress.early);
    repeat[agent] = running.repeat;
  }
  EncodeWords(finished, *message.mutable_finished());
  EncodeWords(next, *message.mutable_next());
  EncodeWords(early, *message.mutable_early());
  EncodeWords(repeat, *message.mutable_repeat());
}

absl::StatusOr<std::vector<Running>> DecodeRunningStates(const v1::RunningStates& message,
                                                         std::size_t count) {
  const std::size_t tokens = message.tokens_size();
  if (tokens != 0 && tokens != count) {
    return absl::InvalidArgumentError(
        absl::StrCat("running.tokens: has ", tokens, " tokens for ", count, " agents"));
  }
  ArrayReader read(count);
  const auto column = [&](const v1::WordArray& array, const char* part) {
    std::vector<Word> words;
    read.PerAgent(array, 1, "running", part).Unpack(words);
    words.resize(count);
    return words;
  };
  const std::vector<Word> finished = column(message.finished(), ".finished");
  const std::vector<Word> next = column(message.next(), ".next");
  const std::vector<Word> early = column(message.early(), ".early");
  const std::vector<Word> repeat = column(message.repeat(), ".repeat");
  if (!read.status().ok()) return read.status();
  std::vector<Running> states(count);
  for (std::size_t agent = 0; agent < count; ++agent) {
    states[agent] = {.token = tokens == 0 ? "" : message.tokens(static_cast<int>(agent)),
                     .progress = ProgressOf(finished[agent], next[agent], early[agent]),
                     .repeat = repeat[agent] != 0};
  }
  return states;
}

}  // namespace

absl::StatusOr<Objective> DecodeObjective(const std::string& name) {
  if (name.empty()) return Objective::kFirst;
  std::vector<std::string_view> known;
  for (int number = 0; number <= static_cast<int>(Objective::kAny); ++number) {
    const auto objective = static_cast<Objective>(number);
    if (name == known.emplace_back(ObjectiveName(objective))) return objective;
  }
  return absl::InvalidArgumentError(
      Cat("objective: ", Cite(name), " is not an objective; the objectives are ", ListOf(known)));
}

void EncodeBatch(const Batch& batch, v1::PlanBatchRequest& request) {
  const Objects& objects = batch.shared.world.objects;
  const Agents& agents = batch.agents;
  request.set_agent_count(agents.count);
  request.mutable_object_counts()->Assign(objects.counts.begin(), objects.counts.end());
  request.mutable_object_ids()->Assign(objects.ids.begin(), objects.ids.end());
  request.set_plan(batch.plan);
  request.set_objective(std::string(ObjectiveName(batch.shared.objective)));
  EncodeWords(batch.shared.world.facts, *request.mutable_world_facts());
  EncodeWords(batch.shared.calls, *request.mutable_calls());
  EncodeWords(batch.shared.goal, *request.mutable_goal());
  EncodeWords(batch.earlier_values.With(agents.values), *request.mutable_values());

  std::vector<Word> seeds = agents.seeds;
  if (!seeds.empty()) seeds.resize(agents.count);
  EncodeWords(seeds, *request.mutable_seeds());

  request.set_cooperative(batch.cooperative);
  request.set_time_nanoseconds(batch.time.count());
  request.clear_running();
  if (batch.running) EncodeRunningStates(agents, *request.mutable_running());

  request.clear_facts();
  request.clear_agent_calls();
  if (!agents.facts.words.empty())
    EncodeLists(agents.facts, agents.count, *request.mutable_facts());
  if (!agents.calls.words.empty()) {
    EncodeLists(agents.calls, agents.count, *request.mutable_agent_calls());
  }
}

absl::StatusOr<PackedBatch> DecodeBatch(const Domain& domain, const v1::PlanBatchRequest& request) {
  absl::StatusOr<Objects> objects = DecodeObjects(domain, request);
  if (!objects.ok()) return objects.status();
  const absl::StatusOr<Objective> objective =
      request.objective().empty() ? DefaultObjective(domain) : DecodeObjective(request.objective());
  if (!objective.ok()) return objective.status();

  ArrayReader read(request.agent_count());
  PackedBatch batch{
      .shared = {.world = {.objects = *std::move(objects)},
                 .values = domain.default_values,
                 .objective = *objective},
      .agent_count = request.agent_count(),
      .values = read.PerAgent(request.values(), domain.default_values.size(), "values"),
      .facts = read.Lists(request.facts(), "facts"),
      .calls = read.Lists(request.agent_calls(), "agent_calls"),
      .seeds = read.PerAgent(request.seeds(), 1, "seeds"),
      .cooperative = request.cooperative()};
  read.Array(request.world_facts(), "world_facts").Unpack(batch.shared.world.facts);
  read.Array(request.calls(), "calls").Unpack(batch.shared.calls);
  read.Array(request.goal(), "goal").Unpack(batch.shared.goal);
  if (!read.status().ok()) return read.status();
  if (!request.allow_subnormals()) {
    if (absl::Status status = RefuseSubnormals(domain, batch); !status.ok()) return status;
  }

  if (request.has_running()) {
    if (const auto numbers = NumberObjects(batch.shared.world.objects); !numbers.ok()) {
      return absl::InvalidArgumentError(absl::StrCat("object_ids: ", numbers.status().message()));
    }
    auto states = DecodeRunningStates(request.running(), batch.agent_count);
    if (!states.ok()) return states.status();
    batch.running = *std::move(states);
  }

  const int ways =
      !request.plan().empty() + !batch.shared.calls.empty() + !batch.calls.ends.empty();
  if (ways > 1 || (ways == 0 && batch.agent_count > 0)) {
    return absl::InvalidArgumentError("plan: give exactly one of plan, calls and agent_calls");
  }
  if (!request.plan().empty()) {
    absl::StatusOr<Tasks> tasks = ReadPlan(domain, request.plan(), batch.shared.world.objects);
    if (!tasks.ok()) return tasks.status();
    batch.shared.calls = std::move(tasks->calls);
    batch.shared.script = std::move(tasks->script);
  }
  return batch;
}

void EncodeResults(const BatchResults& results, Objective objective, v1::PlanBatchReply& reply) {
  const std::size_t count = results.size();
  std::string& outcomes = *reply.mutable_outcomes();
  outcomes.resize(count);
  std::transform(results.outcomes.begin(), results.outcomes.end(), outcomes.begin(),
                 [](Outcome outcome) { return EncodeEnum<char>(outcome); });
  if (!results.steps.words.empty()) EncodeLists(results.steps, count, *reply.mutable_steps());
  if (!results.waits.words.empty()) EncodeLists(results.waits, count, *reply.mutable_waits());
  if (!results.missing.words.empty()) EncodeLists(results.missing, count, *reply.mutable_missing());
  if (!results.tasks_left.words.empty()) {
    EncodeLists(results.tasks_left, count, *reply.mutable_tasks_left());
  }
  if (!results.holds.words.empty()) EncodeLists(results.holds, count, *reply.mutable_holds());
  if (!results.alongside.words.empty()) {
    EncodeLists(results.alongside, count, *reply.mutable_alongside());
  }
  if (Optimizes(objective)) {
    reply.mutable_totals()->Assign(results.totals.begin(), results.totals.end());
    for (std::size_t agent = results.totals.size(); agent < count; ++agent) reply.add_totals(0);
  }
  reply.mutable_unproven()->Assign(results.unproven.begin(), results.unproven.end());
  for (const BatchResults::Message& message : results.messages) {
    v1::AgentMessage& out = *reply.add_messages();
    out.set_agent(message.agent);
    out.set_text(message.text);
  }
  reply.set_search_steps(results.search_steps);
  for (const Reason reason : results.reasons) *reply.mutable_reasons() += static_cast<char>(reason);
  reply.mutable_continuing()->Assign(results.continuing.begin(), results.continuing.end());
  for (std::size_t agent = 0; agent < results.token_ends.size(); ++agent) {
    reply.add_tokens()->assign(results.token(agent));
  }
  if (!results.aborts.empty()) EncodeWords(results.aborts, *reply.mutable_abort_steps());
}

void EncodeResults(const PackedResults& results, Objective objective, v1::PlanBatchReply& reply) {
  EncodeResults(results.others, objective, reply);
  if (results.steps.word_count() == 0) return;
  EncodeWords(results.steps.sizes(), *reply.mutable_steps()->mutable_sizes());
  EncodeWords(results.steps.words(), *reply.mutable_steps()->mutable_words());
}

absl::Status DecodeResults(const v1::PlanBatchReply& reply, std::size_t agent_count,
                           BatchResults& results) {
  const std::string& outcomes = reply.outcomes();
  if (outcomes.size() != agent_count) {
    return absl::InternalError(
        absl::StrCat("the reply has ", outcomes.size(), " outcomes for ", agent_count, " agents"));
  }
  results.outcomes.resize(agent_count);
  for (std::size_t agent = 0; agent < agent_count; ++agent) {
    const auto outcome = DecodeEnum(outcomes[agent], Outcome::kKept);
    if (!outcome) return absl::InternalError("the reply has an unknown outcome");
    results.outcomes[agent] = *outcome;
  }
  ArrayReader read(agent_count);
  read.Lists(reply.steps(), "steps", results.steps);
  read.Lists(reply.tasks_left(), "tasks_left", results.tasks_left);
  read.Lists(reply.waits(), "waits", results.waits);
  read.Lists(reply.missing(), "missing", results.missing);
  read.Lists(reply.alongside(), "alongside", results.alongside);
  read.Lists(reply.holds(), "holds", results.holds);
  read.Array(reply.abort_steps(), "abort_steps").Unpack(results.aborts);
  if (!read.status().ok()) {
    return absl::InternalError(absl::StrCat("the reply is malformed: ", read.status().message()));
  }
  results.totals.assign(reply.totals().begin(), reply.totals().end());
  results.unproven.assign(reply.unproven().begin(), reply.unproven().end());
  results.messages.clear();
  for (const v1::AgentMessage& message : reply.messages()) {
    results.messages.push_back({message.agent(), message.text()});
  }
  results.search_steps = reply.search_steps();
  results.continuing.assign(reply.continuing().begin(), reply.continuing().end());
  results.tokens.clear();
  results.token_ends.clear();
  for (const std::string& token : reply.tokens()) {
    results.token_ends.push_back(results.tokens.append(token).size());
  }
  results.reasons.clear();
  for (const char number : reply.reasons()) {
    const std::optional<Reason> reason = DecodeReason(number);
    if (!reason) return absl::InternalError("the reply has an unknown reason");
    results.reasons.push_back(*reason);
  }
  if (!results.reasons.empty()) results.reasons.resize(agent_count);
  return absl::OkStatus();
}

}  // namespace htn::wire
