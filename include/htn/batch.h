// Many agents that share a world, written straight into the arrays that `PlanBatch` sends. Names
// are resolved once; after that, setting a value is one comparison and one store.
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
// sending anything. So is the use of a field or symbol that belongs to a runner, another version,
// other objects or another enum. The server checks the values, and a bad one fails only its own
// agent. A batch is for one thread at a time.
#pragma once

#include <algorithm>
#include <chrono>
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
#include "htn/answer.h"
#include "htn/arrays.h"
#include "htn/document.h"
#include "htn/fields.h"
#include "htn/planner.h"
#include "htn/problem.h"

namespace htn::client {

using wire::Running;

struct RemoteDomain;  // From `Client::GetDomain`, in htn/client.h.

// A batch's symbol or field has a position in these bits. Above them is a mark, which is a hash of
// what it is a position in: a list of objects, an enum, or a version of a domain.
inline constexpr Word kPositionBits = (Word{1} << 32) - 1;

// The word that stands for it in a `Result`. Objects count from 1, and the others from 0.
constexpr Word PositionOf(Symbol symbol) { return symbol.word & kPositionBits; }
template <Value T, std::size_t KeyCount>
constexpr Word PositionOf(const Field<T, KeyCount>& field) {
  return field.variable & kPositionBits;
}
template <Value T, std::size_t KeyCount>
constexpr Word PositionOf(const Table<T, KeyCount>& table) {
  return table.variable & kPositionBits;
}

// What gives a batch's words their meaning. A batch shares it with its plans.
struct BatchContext {
  // `type` is an enum or a type of object.
  Word MarkOf(Type type) const {
    return type.kind == Kind::kEnum ? enum_marks[type.index] : objects_mark;
  }
  Symbol SymbolAt(Type type, Word position) const {
    return type.kind == Kind::kObject && position == 0 ? Symbol() : Symbol{MarkOf(type) | position};
  }

  // Takes the marks off `field`, its keys and `value`. If one is not this batch's, it returns false
  // and `status` says why.
  template <Value T, std::size_t KeyCount>
  bool Unmark(Field<T, KeyCount>& field, T& value, absl::Status& status) const {
    if ((field.variable & ~kPositionBits) != version_mark) [[unlikely]] {
      RefuseField(field.variable, KeyCount == 0 ? "Field" : "Table", status);
      return false;
    }
    field.variable &= kPositionBits;
    const Variable& variable = domain->variables[field.variable];
    const auto unmark = [&](Type type, Word& symbol) {
      // A symbol with no mark is null, or was made from a word of a `Result`.
      if (const Word mark = symbol & ~kPositionBits; mark != 0 && mark != MarkOf(type)) {
        RefuseSymbol(symbol, variable, type, status);
        return false;
      }
      symbol &= kPositionBits;
      return true;
    };
    for (std::size_t i = 0; i < field.keys.size(); ++i) {
      if (!unmark(variable.keys[i], field.keys[i])) return false;
    }
    if constexpr (std::is_same_v<T, Symbol>) return unmark(variable.type, value.word);
    return true;
  }

  std::shared_ptr<const Domain> domain;
  std::string version;
  Objects objects;
  Objective objective = Objective::kFirst;
  std::vector<int> call_sizes;  // For each action, the number of words in a call of it.
  Word version_mark = 0;
  Word objects_mark = 0;
  std::vector<Word> enum_marks;

 private:
  static void RefuseField(Word variable, std::string_view what, absl::Status& status);
  void RefuseSymbol(Word symbol, const Variable& variable, Type type, absl::Status& status) const;
};

// Writes the agent that was added last. Valid until its batch next gains or loses agents.
class AgentWriter {
 public:
  AgentWriter(const BatchContext* context, wire::Agents* agents, Word* values, absl::Status* status)
      : context_(context), agents_(agents), values_(values), status_(status) {}

  // Sets a `state` or `sensed` value.
  template <Value T, std::size_t KeyCount>
  AgentWriter& Set(Field<T, KeyCount> field, std::type_identity_t<T> value) {
    if (!context_->Unmark(field, value, *status_)) return *this;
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
  const BatchContext* context_;
  wire::Agents* agents_;
  Word* values_;
  absl::Status* status_;  // Of the batch.
};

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
    return {context_->version_mark | variable, OffsetOf(variable)};
  }
  template <Value T, std::size_t KeyCount>
  Table<T, KeyCount> FindTable(std::string_view name) {
    return {context_->version_mark | Find(name, KindOf<T>(), KeyCount)};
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
  void SetWorld(Field<T, KeyCount> field, std::type_identity_t<T> value) {
    if (context_->Unmark(field, value, status_)) field.AppendFact(value, data_.shared.world.facts);
  }

  // The game's clock, for the cooldowns of running plans. It lasts until it is set again.
  void SetTime(std::chrono::nanoseconds time) { data_.time = time; }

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
  // Gives -1 for a mistake, which keeps all its bits when a mark is added.
  int Find(std::string_view name, Kind kind, std::size_t key_count);
  int OffsetOf(int variable) const;
  void Fail(const std::string& message);
  void GiveEachAgentItsCalls();

  absl::Status status_;
  std::shared_ptr<const BatchContext> context_;
  Problem first_;                                     // What each agent and each tick starts from.
  absl::flat_hash_map<std::string, Symbol> symbols_;  // Of the objects.
  wire::Batch data_;
  bool calls_differ_ = false;  // Some agent has tasks of its own.
};

// One step of a plan. Valid while its `BatchPlans` is.
class StepView {
 public:
  StepView() = default;
  StepView(const BatchContext* context, const Word* call) : context_(context), call_(call) {}

  // As `Batch::FindAction` gives it.
  int action() const { return static_cast<int>(*call_); }
  // Its name, parameters and `meta`.
  const Action& declaration() const { return context_->domain->actions[*call_]; }

  // The argument for a parameter, counted from 0, which must exist and be of `T`'s kind.
  template <Value T>
  T Get(int parameter) const {
    const T argument = ArgumentOf<T>(declaration(), call_ + 1, parameter);
    if constexpr (std::is_same_v<T, Symbol>) {
      return context_->SymbolAt(declaration().locals[parameter].type, argument.word);
    }
    return argument;
  }

  StepView next() const { return {context_, call_ + context_->call_sizes[*call_]}; }
  friend bool operator==(const StepView&, const StepView&) = default;

 private:
  const BatchContext* context_ = nullptr;
  const Word* call_ = nullptr;
};

// One agent's steps, for a range-based `for`.
struct StepRange {
  struct Iterator {
    StepView operator*() const { return step; }
    Iterator& operator++() {
      step = step.next();
      return *this;
    }
    friend bool operator==(const Iterator&, const Iterator&) = default;

    StepView step;
  };

  Iterator begin() const { return {first}; }
  Iterator end() const { return {last}; }
  bool empty() const { return first == last; }

  StepView first;
  StepView last;  // Past the end.
};

// The plans of a batch, read in place. Agents are numbered from 0, in the order of their adding.
//
//   for (const StepView step : plans.steps(agent)) {
//     if (step.action() == fire) Fire(step.Get<Symbol>(0));
//   }
class BatchPlans {
 public:
  BatchPlans(std::shared_ptr<const BatchContext> context, wire::BatchResults results,
             std::string current_version)
      : context_(std::move(context)),
        results_(std::move(results)),
        current_version_(std::move(current_version)) {}

  std::size_t size() const { return results_.size(); }
  Outcome outcome(std::size_t agent) const { return results_.outcomes[agent]; }

  StepRange steps(std::size_t agent) const {
    const Words words = results_.steps[agent];
    return {{context_.get(), words.data()}, {context_.get(), words.data() + words.size()}};
  }

  // Everything about one agent, as words: the tasks left, waits, missing facts, actions
  // alongside, holds and any message.
  Result result(std::size_t agent) const { return results_[agent]; }

  // The same with names. Far slower than reading words, so it suits logs and rare outcomes.
  Answer answer(std::size_t agent) const {
    Answer named =
        MakeAnswer(*context_->domain, context_->objects, context_->objective, results_[agent]);
    named.token = token(agent);
    named.abort_steps = results_.abort_steps(agent);
    return named;
  }

  // With `BatchOptions::running`. If it is not empty, the steps replace the agent's plan and its
  // progress starts again. With `Outcome::kKept` only the token is replaced. Without one, the agent
  // goes on as it is.
  std::string_view token(std::size_t agent) const { return results_.token(agent); }

  // The domain's current version if that is no longer the batch's, and otherwise empty. Get the
  // domain again and make a new batch: the server keeps only so many old versions.
  const std::string& current_version() const { return current_version_; }

 private:
  std::shared_ptr<const BatchContext> context_;
  wire::BatchResults results_;
  std::string current_version_;
};

}  // namespace htn::client
