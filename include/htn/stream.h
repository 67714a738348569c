// One call of `PlanStream`, for a game that carries plans out itself. Most use a `Runner` instead.
// The server keeps the match: the world, the agents and their plans. Each tick tells it what has
// changed, and the reply has news for the agents whose plans that affects.
//
//   const std::unique_ptr<TickStream> stream = client.OpenStream({});
//   wire::TickReply reply;
//   if (absl::Status status = stream->Exchange(tick, reply); !status.ok()) return status;
//
// A new plan is an offer. An agent that has moved on meanwhile declines it, by reporting progress
// on its earlier plan in the very next tick. htn/domain.h describes values, facts and calls.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "htn/arrays.h"
#include "htn/planner.h"
#include "htn/problem.h"

namespace htn {

struct MatchOptions {
  // Agents respect each other's plans, and have their turn in the order of their ids.
  bool cooperative = false;
  bool tokens = false;  // Give each new plan's token.
  Objective objective = Objective::kFirst;
  Budget budget;  // For each look at an agent.
  // The client is a `Runner`, which carries plans out by all the rules of docs/runner.md. Then a
  // long search holds no reply up, and a plan's first step must meet its `while`. An agent whose
  // plan has no steps rests until its progress is reported, and only `Repeat::kAgain` restarts one.
  bool runner = false;
  // Take a float's word as it is even if it is subnormal, which is most likely an integer sent by
  // mistake. `runner` implies this.
  bool allow_subnormals = false;
};

// The game chooses these, any that it likes. They are unique in a match, across its domains.
using AgentId = Word;
// An agent's plans are numbered upwards. 0 stands for having none.
using PlanNumber = Word;

// The changes in one domain. Each domain of a match has its own objects and its own world.
// They take effect in the order of the fields, but `tasks` last, and later entries win.
struct Changes {
  // An empty id leaves the number vacant. Any other takes a number that has always been vacant.
  struct ObjectEdit {
    Word number = 0;
    std::string id;
  };

  // Replaces an agent's running plan, as by one from an earlier match. An empty token leaves none.
  struct Restored {
    AgentId agent = 0;
    PlanNumber plan = 1;  // What progress will call it.
    std::string token;
  };

  std::string domain;
  std::string version;                     // Whose layout the words follow.
  std::shared_ptr<const Program> program;  // Of that version. It is not sent: the server sets it.

  // Objects that come or go while the others keep their numbers. To make an id a new object,
  // remove it here and then list it in `objects`.
  std::vector<ObjectEdit> edits;
  // If set: all the objects, with ids. An empty id is a vacancy, for `edits` to fill later. The
  // other words of this tick, of its updates and of later ones use their numbers.
  std::optional<Objects> objects;
  std::vector<Word> world;  // Facts.
  std::vector<Word> added;
  std::vector<Restored> restored;
  std::vector<Word> tasks;
  std::vector<Word> values;
  std::vector<Word> facts;
  std::vector<Word> sensed;
  std::vector<Word> bars;
  std::vector<Word> progress;
  std::vector<Word> under_way;

  enum Repeat : std::uint8_t { kRepeats = 1, kAgain = 2 };  // The bits of a word in `tasks`.

  // The agent starts with the default values and no tasks. One that is in another domain moves to
  // this one, and brings only its plan. Without a seed, its draws follow from its id.
  void Add(AgentId agent, std::uint64_t seed = 0) {
    added.insert(added.end(), {agent, static_cast<Word>(seed)});
  }
  // A call with null as an argument is passed over, as is one whose object is removed later.
  // The same tasks restart an agent that is done, unless this tick restores its plan.
  void SetTasks(AgentId agent, Words calls, bool repeat = false, bool again = false) {
    Append(tasks, {agent, (repeat ? kRepeats : 0) | (again ? kAgain : 0), std::ssize(calls)},
           calls);
  }
  void SetValues(AgentId agent, Words all) { Append(values, {agent}, all); }
  // Of any `state` variables, and of `sensed` ones, which last until the agent has its answer.
  void SetFacts(AgentId agent, Words some) { Append(facts, {agent, std::ssize(some)}, some); }
  // All the agent's `sensed` facts. These last until they are replaced.
  void SetSensed(AgentId agent, Words all) { Append(sensed, {agent, std::ssize(all)}, all); }
  // All the calls that it is not to plan for now; see `Agent::bars`.
  void SetBars(AgentId agent, Words all) { Append(bars, {agent, std::ssize(all)}, all); }
  void SetProgress(AgentId agent, PlanNumber plan, Progress made) {
    progress.insert(progress.end(), {agent, plan, made.finished, static_cast<Word>(made.next),
                                     static_cast<Word>(made.early)});
    if (made.under_way == 0 && !made.next_is_untouched) return;
    Append(under_way, {agent, static_cast<Word>(made.under_way), made.next_is_untouched}, {});
  }

 private:
  static void Append(std::vector<Word>& list, std::initializer_list<Word> head, Words rest) {
    list.insert(list.end(), head);
    list.insert(list.end(), rest.begin(), rest.end());
  }
};

struct Tick {
  std::vector<AgentId> removed;  // These go first, so the same tick may add them afresh.
  std::vector<Changes> changes;  // At most one for each domain.
  bool reset = false;            // Before all that, the match forgets its domains and agents.
  // The game stands still until the match has settled. So cooperative agents have no answer while
  // any of them needs facts, and none loses its turn for that.
  bool lockstep = false;
  // On the game's clock, for cooldowns. A time before that of an earlier tick counts as that one.
  std::chrono::nanoseconds time{0};
};

// News for one agent, valid during the call that reports it.
//
//   a new plan     `plan` is set. If the search failed, its steps are only `on_abort` actions.
//   needs facts    the agent goes on as it is, and a later tick should supply `result.missing`
//   done           `kKept` with `Reason::kDone`
//   trouble        an error or the budget, without a plan: the agent goes on as it is
//   all is well    `kKept` with `Reason::kStillRight`, only after needing facts or such trouble
struct Update {
  AgentId agent = 0;
  PlanNumber plan = 0;
  const Result& result;
  std::string_view token;  // Of a new plan, if the match makes tokens.
};

}  // namespace htn

namespace htn::wire {

// The updates of one tick, as flat arrays.
struct TickReply {
  std::string error;  // Why the tick was refused. Then there is nothing else.
  // These three have an entry for each `Update`.
  std::vector<AgentId> agents;
  std::vector<PlanNumber> plans;
  BatchResults results;
  bool unsettled = false;  // The next tick has agents to look at, even if it brings no change.
  std::size_t looked_at = 0;
  // When the next cooldown ends. A tick is needed then, even if it brings no change.
  std::optional<std::chrono::nanoseconds> wake_at;

  void Add(const Update& update) {
    agents.push_back(update.agent);
    plans.push_back(update.plan);
    results.AddRunning(update.result, update.token);
  }
};

}  // namespace htn::wire

namespace htn::client {

// From `Client::OpenStream`. Dropping it ends the match.
class TickStream {
 public:
  virtual ~TickStream() = default;

  // Sends a tick and waits for its reply, within the client's timeout. A failure ends the stream.
  virtual absl::Status Exchange(const Tick& tick, wire::TickReply& reply) = 0;
  // Ends the stream. Only this may be called from another thread.
  virtual void Cancel() = 0;
};

}  // namespace htn::client
