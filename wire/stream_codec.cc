#include "wire/stream_codec.h"

#include <array>
#include <string>
#include <vector>

#include "htn/v1/stream.pb.h"
#include "wire/arrays.h"
#include "wire/batch_codec.h"

namespace htn::wire {
namespace {

using Message = v1::DomainChanges;

struct ArrayField {
  const char* name;
  std::vector<Word> Changes::*words;
  const v1::WordArray& (Message::*get)() const;
  v1::WordArray* (Message::*set)();
};

constexpr std::array kArrays = {
    ArrayField{"world", &Changes::world, &Message::world, &Message::mutable_world},
    ArrayField{"added", &Changes::added, &Message::added, &Message::mutable_added},
    ArrayField{"tasks", &Changes::tasks, &Message::tasks, &Message::mutable_tasks},
    ArrayField{"values", &Changes::values, &Message::values, &Message::mutable_values},
    ArrayField{"facts", &Changes::facts, &Message::facts, &Message::mutable_facts},
    ArrayField{"sensed", &Changes::sensed, &Message::sensed, &Message::mutable_sensed},
    ArrayField{"bars", &Changes::bars, &Message::bars, &Message::mutable_bars},
    ArrayField{"progress", &Changes::progress, &Message::progress, &Message::mutable_progress},
    ArrayField{"under_way", &Changes::under_way, &Message::under_way, &Message::mutable_under_way},
};

void EncodeChanges(const Changes& changes, Message& message) {
  message.set_domain(changes.domain);
  message.set_version(changes.version);
  for (const auto& [number, id] : changes.edits) {
    v1::ObjectEdit& edit = *message.add_edits();
    edit.set_number(number);
    edit.set_id(id);
  }
  if (const auto& objects = changes.objects) {
    v1::ObjectList& list = *message.mutable_objects();
    list.mutable_counts()->Assign(objects->counts.begin(), objects->counts.end());
    list.mutable_ids()->Assign(objects->ids.begin(), objects->ids.end());
  }
  for (const Changes::Restored& restored : changes.restored) {
    v1::RestoredPlan& plan = *message.add_restored();
    plan.set_agent(restored.agent);
    plan.set_plan(restored.plan);
    plan.set_token(restored.token);
  }
  for (const ArrayField& field : kArrays) {
    const std::vector<Word>& words = changes.*field.words;
    if (!words.empty()) EncodeWords(words, *(message.*field.set)());
  }
}

Changes DecodeChanges(const Message& message, ArrayReader& read) {
  Changes changes{.domain = message.domain(), .version = message.version()};
  for (const v1::ObjectEdit& edit : message.edits()) {
    changes.edits.push_back({edit.number(), edit.id()});
  }
  if (message.has_objects()) {
    const v1::ObjectList& list = message.objects();
    changes.objects = {{list.counts().begin(), list.counts().end()},
                       {list.ids().begin(), list.ids().end()}};
  }
  for (const v1::RestoredPlan& plan : message.restored()) {
    changes.restored.push_back({plan.agent(), plan.plan(), plan.token()});
  }
  for (const ArrayField& field : kArrays) {
    read.Array((message.*field.get)(), field.name).Unpack(changes.*field.words);
  }
  return changes;
}

}  // namespace

void EncodeStreamOptions(const MatchOptions& options, v1::StreamOptions& message) {
  message.set_cooperative(options.cooperative);
  message.set_tokens(options.tokens);
  message.set_runner(options.runner);
  message.set_allow_subnormals(options.allow_subnormals);
  message.set_objective(std::string(ObjectiveName(options.objective)));
}

absl::StatusOr<MatchOptions> DecodeStreamOptions(const v1::StreamOptions& message) {
  const absl::StatusOr<Objective> objective = DecodeObjective(message.objective());
  if (!objective.ok()) return objective.status();
  return MatchOptions{.cooperative = message.cooperative(),
                      .tokens = message.tokens(),
                      .objective = *objective,
                      .runner = message.runner(),
                      .allow_subnormals = message.allow_subnormals()};
}

void EncodeTick(const Tick& tick, v1::PlanStreamRequest& request) {
  request.Clear();
  request.set_reset(tick.reset);
  request.set_lockstep(tick.lockstep);
  request.set_time_nanoseconds(tick.time.count());
  if (!tick.removed.empty()) EncodeWords(tick.removed, *request.mutable_removed());
  for (const Changes& changes : tick.changes) EncodeChanges(changes, *request.add_changes());
}

absl::StatusOr<Tick> DecodeTick(const v1::PlanStreamRequest& request) {
  Tick tick{.reset = request.reset(),
            .lockstep = request.lockstep(),
            .time = std::chrono::nanoseconds(request.time_nanoseconds())};
  ArrayReader read(0);
  read.Array(request.removed(), "removed").Unpack(tick.removed);
  for (const Message& message : request.changes()) {
    tick.changes.push_back(DecodeChanges(message, read));
  }
  if (!read.status().ok()) return read.status();
  return tick;
}

void EncodeTickReply(const TickReply& reply, Objective objective, v1::PlanStreamReply& message) {
  message.set_error(reply.error);
  message.set_unsettled(reply.unsettled);
  message.set_looked_at(reply.looked_at);
  message.set_wake_at_nanoseconds(reply.wake_at ? reply.wake_at->count() : 0);
  if (reply.agents.empty() && reply.results.search_steps == 0) return;
  EncodeWords(reply.agents, *message.mutable_agents());
  EncodeWords(reply.plans, *message.mutable_plans());
  EncodeResults(reply.results, objective, *message.mutable_results());
}

absl::Status DecodeTickReply(const v1::PlanStreamReply& message, TickReply& reply) {
  reply.error = message.error();
  reply.unsettled = message.unsettled();
  reply.looked_at = message.looked_at();
  reply.wake_at.reset();
  if (message.wake_at_nanoseconds() > 0) reply.wake_at.emplace(message.wake_at_nanoseconds());
  ArrayReader read(0);
  read.Array(message.agents(), "agents").Unpack(reply.agents);
  read.Array(message.plans(), "plans").Unpack(reply.plans);
  if (!read.status().ok() || reply.plans.size() != reply.agents.size()) {
    return absl::InternalError("the reply's agents and plans are malformed");
  }
  return DecodeResults(message.results(), reply.agents.size(), reply.results);
}

}  // namespace htn::wire
