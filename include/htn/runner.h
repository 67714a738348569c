// Carries out plans for a game's agents, and keeps them right as the world changes.
//
//   Runner runner(EmbeddedPlanner(), files);  // Or `RemotePlanner(client)`, from htn/client.h.
//   const auto ammo = runner.FindVariable<std::int64_t>("ammo");
//   const auto hp = runner.FindTable<std::int64_t, 1>("hp");
//   runner.BindAction("fire", [&](const ActiveStep& step) {
//     return Shoot(step.agent, step.Get<Symbol>(0)) ? StepStatus::kSucceeded :
//     StepStatus::kRunning;
//   });
//   const Symbol orc = runner.AddObject("Enemy", "orc");
//   const AgentId guard = runner.AddAgent("fight", {.repeat = true});
//   // Each frame:
//   runner.Set(guard, ammo, 3);
//   runner.SetWorld(hp(orc), 40);
//   if (absl::Status status = runner.Tick(frame_time); !status.ok()) Log(status);
//
// Fields, tables, symbols, agent ids and bindings stay valid as objects come and go and the domain
// gets new versions. A call with a mistake in it does nothing, and the next `Tick` or `Sync`
// returns the mistake. A runner is for one thread at a time. Callbacks run only within `Tick` and
// `Sync`, and may call anything but those two, `Save`, `Load` and the calls that change domains. If
// one throws, its step fails, the other agents have their turn, and then the call throws that.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "htn/agents.h"
#include "htn/domain.h"
#include "htn/fields.h"
#include "htn/helper_threads.h"
#include "htn/planner.h"

namespace htn::client {

using ActionCallback = std::function<StepStatus(const ActiveStep&)>;
using StopCallback = std::function<void(const ActiveStep&, StopCause)>;

// Reads the root file at `path` and all that it imports, for a `Runner` or
// `Client::RegisterDomain`. If the domain has errors, the status holds them as `FormatDiagnostics`
// writes them.
absl::StatusOr<std::vector<SourceFile>> ReadDomainFiles(const std::string& path);

class PlannerLink;  // Where plans come from.

// Plans in this process, within `Tick`, for at most about `steps_per_tick` search steps (1 to 3 ns
// each). Short searches go first, and a long one goes on in later ticks. Callbacks never run on the
// helpers.
std::shared_ptr<PlannerLink> EmbeddedPlanner(std::int64_t steps_per_tick = 1'000'000,
                                             HelperThreads helpers = {});

class Runner {
 public:
  // `files` holds the domain's root file and then its imports, as `ReadDomainFiles` gives them. A
  // link serves one runner.
  Runner(std::shared_ptr<PlannerLink> link, std::span<const SourceFile> files,
         const RunnerOptions& options = {});
  Runner(Runner&&) noexcept;
  Runner& operator=(Runner&&) noexcept;
  ~Runner();  // Calls no stop hook.

  // Brings the plans up to date, and moves the steps on by `elapsed`. Never waits for a server.
  // Returns the first mistake or evaluation error since the last call; the other agents carry on
  // regardless.
  absl::Status Tick(Seconds elapsed);
  // Waits until the planner has answered every change so far, and runs no step. Calling it before
  // each `Tick` makes a run repeatable. Returns as `Tick` does, or DEADLINE_EXCEEDED.
  absl::Status Sync(Seconds timeout = Seconds(10));
  // Why the planner cannot be reached at present. The runner keeps trying.
  absl::Status connection() const;

  // Adds a domain for `AgentOptions::domain`. Types, objects and `world` variables of the same name
  // are shared, and must be declared alike.
  absl::Status AddDomain(std::span<const SourceFile> files);
  // Makes these files the current version of the domain that they name, on the server too. Values
  // carry over by name.
  absl::Status UpdateDomain(std::span<const SourceFile> files);
  // The same for several domains at once, as when a declaration that they share changes.
  absl::Status UpdateDomains(std::span<const std::vector<SourceFile>> domains);

  // The whole match, as bytes for `Load`: objects, values, agents, plans, bars and the time.
  absl::StatusOr<std::string> Save() const;
  // Replaces the match, and calls no stop hook. This runner must have the same domains, in any
  // version. Fields and bindings stay valid, and so do the saved match's symbols and agent ids.
  // Steps that were under way begin again. After an error nothing has changed.
  absl::Status Load(std::string_view save);

  template <Value T>
  Field<T> FindVariable(std::string_view name) {
    return {Find(name, KindOf<T>(), 0)};
  }
  template <Value T, std::size_t KeyCount>
  Table<T, KeyCount> FindTable(std::string_view name) {
    return {Find(name, KindOf<T>(), KeyCount)};
  }
  Symbol FindMember(std::string_view enum_name, std::string_view member);
  Symbol FindObject(std::string_view id);

  Symbol AddObject(std::string_view type, std::string_view id);
  // Values that hold the object become null, and entries that it is a key of go. When an action's
  // callback removes it, that happens after the action's effects.
  void RemoveObject(Symbol object);

  // `tasks` is one or more calls, as in a problem's `plan`: "fight", or "go(mine), dig"; or empty.
  // Their arguments are literals. A call whose object is removed is passed over.
  AgentId AddAgent(std::string_view tasks, const AgentOptions& options = {});
  // The agent goes on with its plan until the new one arrives. The tasks that it already has change
  // nothing unless it is done; then it starts them again.
  void SetTasks(AgentId agent, std::string_view tasks);
  // Its steps are stopped, and no `on_abort` action runs. For those, first give it no tasks.
  void RemoveAgent(AgentId agent);

  // A call for `AddAgent` or `SetTasks`, with its ids quoted: `Call("attack", orc)`.
  template <Value... Arguments>
  std::string Call(std::string_view task, const Arguments&... arguments) const {
    return JoinCall(task, {Spell(KindOf<Arguments>(), ToWords(arguments))...});
  }

  // `state` values. Setting the value that is already there sends nothing.
  template <Value T, std::size_t KeyCount>
  void Set(AgentId agent, const Field<T, KeyCount>& field, const std::type_identity_t<T>& value) {
    Write(&agent, field.variable, field.keys, ToWords(value));
  }
  template <Value T, std::size_t KeyCount>
  T Get(AgentId agent, const Field<T, KeyCount>& field) const {
    return FromWords<T>(Read(&agent, field.variable, field.keys).data());
  }

  // `world` values.
  template <Value T, std::size_t KeyCount>
  void SetWorld(const Field<T, KeyCount>& field, const std::type_identity_t<T>& value) {
    Write(nullptr, field.variable, field.keys, ToWords(value));
  }
  template <Value T, std::size_t KeyCount>
  T GetWorld(const Field<T, KeyCount>& field) const {
    return FromWords<T>(Read(nullptr, field.variable, field.keys).data());
  }

  // `run` is called once a tick while the step lasts, and `stop` if the runner ends it first. The
  // action's `effect` is applied when `run` says that it succeeded.
  void BindAction(std::string_view name, ActionCallback run, StopCallback stop = nullptr);

  // `sense` takes the agent and a `Symbol` for each key, and returns a `T`:
  //   runner.BindSensed<double, 1>("path_length", [&](AgentId agent, Symbol cover) { ... });
  template <Value T, std::size_t KeyCount = 0, typename Sense>
  void BindSensed(std::string_view name, Sense sense) {
    BindSensor(Find(name, KindOf<T>(), KeyCount), [sense](AgentId agent, Words keys) mutable {
      const T value = [&]<std::size_t... Key>(std::index_sequence<Key...>) {
        return sense(agent, Symbol{keys[Key]}...);
      }
      (std::make_index_sequence<KeyCount>());
      return ToDatum(value);
    });
  }

  // Sensed values are asked for again every 0.5 s. These make that happen in the next `Tick`.
  void RefreshSensed();
  void RefreshSensed(AgentId agent);

  // Called once an agent has taken up a new plan, has been left without one, or is done.
  void OnPlanChange(std::function<void(const PlanChange&)> observer);

  std::vector<AgentId> agents() const;  // In the order in which they act.
  std::int64_t search_steps() const;    // That the planner has spent so far.
  Activity activity(AgentId agent) const;
  std::vector<PlannedStep> plan(AgentId agent) const;
  std::string text(Symbol symbol) const;           // A member's name, an object's id, or "null".
  std::string text(const ActiveStep& step) const;  // `move(a, b)`.

 private:
  class Impl;

  Word Find(std::string_view name, Kind kind, std::size_t key_count);
  void Write(const AgentId* agent, Word variable, Words keys, Words value);
  Datum Read(const AgentId* agent, Word variable, Words keys) const;
  void BindSensor(Word variable, std::function<Datum(AgentId, Words)> sense);
  std::string Spell(Kind kind, Words value) const;
  static std::string JoinCall(std::string_view task, const std::vector<std::string>& arguments);

  std::unique_ptr<Impl> impl_;
};

}  // namespace htn::client
