// Many agents that share a world, written straight into the arrays that `PlanBatch` sends. Names
// are resolved once; after that, setting a value is one store.
//
//   Batch batch(guard, ProblemBuilder("fight").SetObjects("Enemy", {"orc", "troll"}).Build());
//   const Field<std::int64_t> ammo = batch.FindVariable<std::int64_t>("ammo");
//   const Table<std::int64_t, 1> hp = batch.FindTable<std::int64_t, 1>("hp");
//   const Symbol orc = batch.FindObject("orc");
//   // Each tick:
//   batch.Clear();
//   batch.SetWorld(hp(orc), 40);
//   for (const Npc& npc : npcs) batch.AddAgent().Set(ammo, npc.ammo);
//
// A mistake in the problem or in a name is kept in `status`, and `PlanBatch` returns it without
// sending anything. The server checks the values, and a bad one fails only its own agent. A batch
// is for one thread at a time.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "client/batch_plans.h"
#include "client/fields.h"
#include "client/registry_types.h"
#include "htn/document.h"
#include "wire/batch.h"

namespace htn::client {

using wire::Running;

// Writes the agent that was added last. Valid until its batch next gains or loses agents.
class AgentWriter {
 public:
  AgentWriter(wire::Agents* agents, Word* values) : agents_(agents), values_(values) {}

  // Sets a `state` or `sensed` value.
  template <Value T, std::size_t KeyCount>
  AgentWriter& Set(const Field<T, KeyCount>& field, const std::type_identity_t<T>& value) {
    if (KeyCount == 0 && field.offset >= 0) {
      const auto words = ToWords(value);
      std::copy(words.begin(), words.end(), values_ + field.offset);
      return *this;
    }
    wire::WordLists& facts = agents_->facts;
    facts.ends.resize(agents_->count, facts.words.size());
    field.AppendFact(value, facts.words);
    facts.ends.back() = facts.words.size();
    return *this;
  }

  // Decides the draws among methods that have a `weight`.
  AgentWriter& SetSeed(std::uint64_t seed) {
    agents_->seeds.resize(agents_->count);
    agents_->seeds.back() = static_cast<Word>(seed);
    return *this;
  }

  // The agent's plan so far, in a batch with `BatchOptions::running`.
  AgentWriter& SetRunning(Running running) {
    agents_->running.resize(agents_->count);
    agents_->running.back() = std::move(running);
    return *this;
  }

 private:
  wire::Agents* agents_;
  Word* values_;
};

// The `plan` of the node that `problem` was read from, if it has a script, and otherwise nothing.
std::string ScriptText(const Node& node, const Problem& problem);

struct BatchOptions {
  // The agents carry their plans out and ask again; see `AgentWriter::SetRunning`.
  bool running = false;
  // The agents plan in order, and each sees `world` as the plans before it will leave it.
  bool cooperative = false;
};

class Batch {
 public:
  // `problem` gives the objects, the world, the objective and the goal, and what every agent starts
  // with: its tasks, state and seed.
  Batch(const RemoteDomain& domain, const Node& problem, const BatchOptions& options = {});

  const absl::Status& status() const { return status_; }

  // Fields and tables serve every batch of one version.
  template <Value T>
  Field<T> FindVariable(std::string_view name) {
    const int variable = Find(name, KindOf<T>(), 0);
    return {variable, OffsetOf(variable)};
  }
  template <Value T, std::size_t KeyCount>
  Table<T, KeyCount> FindTable(std::string_view name) {
    return {Find(name, KindOf<T>(), KeyCount)};
  }
  Symbol FindMember(std::string_view enum_name, std::string_view member);
  Symbol FindObject(const std::string& id);  // It serves batches that have the same objects.
  int FindAction(std::string_view name);
  // Calls with literal arguments, such as "go(mine), dig", for `AddAgent`.
  std::vector<Word> FindTasks(const std::string& plan);

  // Drops the agents and whatever `SetWorld` set, and keeps the memory.
  void Clear();

  // Sets a `world` value, for all agents.
  template <Value T, std::size_t KeyCount>
  void SetWorld(const Field<T, KeyCount>& field, const std::type_identity_t<T>& value) {
    field.AppendFact(value, data_.shared.world.facts);
  }

  AgentWriter AddAgent() { return AddResolved(AgentOf(first_)); }
  // An agent with other tasks: from `FindTasks`, or an earlier result's `tasks_left`. The problem's
  // own `plan` must then be calls with literal arguments too.
  AgentWriter AddAgent(Words tasks);
  // An agent that is already words, as from `ReadProblem` with the same objects. A script stands
  // for the problem's own.
  AgentWriter AddResolved(const Agent& agent);

  std::size_t size() const { return data_.agents.count; }
  const wire::Batch& data() const { return data_; }
  const std::shared_ptr<const BatchContext>& context() const { return context_; }

 private:
  const Domain& domain() const { return *context_->domain; }
  int Find(std::string_view name, Kind kind, std::size_t key_count);
  int OffsetOf(int variable) const;
  void Fail(const std::string& message);
  void GiveEachAgentItsCalls();

  absl::Status status_;
  std::shared_ptr<const BatchContext> context_;
  Problem first_;                                     // What each agent and each tick starts from.
  Node objects_;                                      // As the problem gave them.
  absl::flat_hash_map<std::string, Symbol> symbols_;  // Of the objects.
  wire::Batch data_;
  bool calls_differ_ = false;  // Some agent has tasks of its own.
};

}  // namespace htn::client
